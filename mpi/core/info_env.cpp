// How this process was started, as MPI_INFO_ENV and MPI_Info_create_env tell it.
#include <filesystem>
#include <system_error>

#include "mpi/core/info.hpp"
#include "mpi/core/process.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"

namespace weft {

Ref<Info> info_create_env(Process& process, std::span<char* const> arguments) {
  Ref<Info> info = info_create();
  const auto set = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) info->set(key, value.substr(0, MPI_MAX_INFO_VAL - 1));
  };
  set("command", arguments.empty() ? to_utf8(own_executable()) : arguments.front());
  std::string joined;
  for (std::size_t index = 1; index < arguments.size(); ++index) joined += text(index > 1 ? " " : "", arguments[index]);
  set("argv", joined);
  set("maxprocs", text(process.join().job().size));
  set("host", host_name());
  std::error_code folder_is_gone;
  set("wdir", to_utf8(std::filesystem::current_path(folder_is_gone)));
  set("mpi_initial_errhandler", "mpi_errors_are_fatal");
  set(memory_kinds_key, memory_kinds);
  return info;
}

Ref<Info> make_predefined(Process& process, MPI_Info handle) {
  if (handle != MPI_INFO_ENV) return {};
  std::vector<char*> arguments;
  arguments.reserve(process.main_arguments.size());
  for (std::string& argument : process.main_arguments) arguments.push_back(argument.data());
  return info_create_env(process, arguments);
}

}  // namespace weft
