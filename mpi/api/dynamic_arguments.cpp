#include "mpi/api/dynamic_arguments.hpp"

namespace weft::arg {
namespace {

SpawnRequest::Program program(Process& process, Named<const char*> command, char** argv, Named<int> maxprocs,
                              Named<MPI_Info> info) {
  const Info& keys = hints(process, info);
  const auto value = [&](std::string_view key) { return std::string(keys.find(key).value_or("")); };
  std::vector<std::string> arguments{pointer(process, command)};
  for (; argv != MPI_ARGV_NULL && *argv != nullptr; ++argv) arguments.emplace_back(*argv);
  return {.ranks = static_cast<int>(not_negative(maxprocs, MPI_ERR_ARG)),
          .arguments = std::move(arguments),
          .directory = value("wdir"),
          .search_path = value("path"),
          .host = value("host")};
}

}  // namespace

AtRoot<Programs> one_program(Process& process, Named<const char*> command, Named<char**> argv, Named<int> maxprocs,
                             Named<MPI_Info> info) {
  return [=, &process] { return Programs{program(process, command, argv.value, maxprocs, info)}; };
}

AtRoot<Programs> programs(Process& process, Named<int> count, Named<char**> commands, Named<char***> argvs,
                          Named<const int*> maxprocs, Named<const MPI_Info*> infos) {
  return [=, &process] {
    Programs all(not_negative(count, MPI_ERR_ARG));
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = program(process, {pointer(process, commands)[i], "an element of array_of_commands"},
                       argvs.value != MPI_ARGVS_NULL ? argvs.value[i] : MPI_ARGV_NULL,
                       {pointer(process, maxprocs)[i], "an element of array_of_maxprocs"},
                       {pointer(process, infos)[i], "an element of array_of_info"});
    }
    return all;
  };
}

}  // namespace weft::arg
