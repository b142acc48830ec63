#include "platform/process.hpp"

#include <spawn.h>

#include <cstdlib>

#include "platform/posix/descriptor.hpp"
#include "platform/posix/spawning.hpp"

namespace weft {

const Conventions conventions{.path_list_separator = ':',
                              .slash_starts_options = false,
                              .current_folder_first = false,
                              .libraries_on_path = false,
                              .status_mask = 0xff};

std::filesystem::path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

void set_environment_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

void remove_environment_variable(const std::string& name) { unsetenv(name.c_str()); }

int exit_status_for(int code) { return code != 0 && code % 256 == 0 ? 1 : code & 255; }

std::optional<std::filesystem::path> executable_at(const std::filesystem::path& path) {
  std::error_code ignored;
  if (access(path.c_str(), X_OK) != 0 || !is_regular_file(path, ignored)) return std::nullopt;
  return path;
}

int run_program(const std::vector<std::string>& command, std::string* output) {
  PipeEnds pipe = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output != nullptr) {
    posix_spawn_file_actions_adddup2(&actions, pipe.write.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pipe.write.get(), STDERR_FILENO);
  }
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, command[0].c_str(), &actions, nullptr, null_terminated(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw_system_error(text("cannot run '", command[0], "'"), failure);
  pipe.write = Descriptor();
  if (output != nullptr) {
    char buffer[4096];
    for (ssize_t got = 0; (got = read(pipe.read.get(), buffer, sizeof buffer)) > 0;) output->append(buffer, got);
  }
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) throw_system_error(text("lost track of '", command[0], "'"));
  return shell_status(status);
}

}  // namespace weft
