// The checks for spawning and connecting. Those of a root's arguments are handed to the operation, to be run there.
#pragma once

#include "mpi/api/arguments.hpp"
#include "mpi/dynamic/spawn.hpp"

namespace weft::arg {

inline AtRoot<const char*> root_text(Process& process, Named<const char*> string) {
  return [&process, string] { return pointer(process, string); };
}

inline AtRoot<const Info&> root_info(Process& process, Named<MPI_Info> info) {
  return [&process, info]() -> const Info& { return hints(process, info); };
}

AtRoot<Programs> one_program(Process& process, Named<const char*> command, Named<char**> argv, Named<int> maxprocs,
                             Named<MPI_Info> info);
AtRoot<Programs> programs(Process& process, Named<int> count, Named<char**> commands, Named<char***> argvs,
                          Named<const int*> maxprocs, Named<const MPI_Info*> infos);

}  // namespace weft::arg
