#include "platform/companion.hpp"

#include <dlfcn.h>
#include <spawn.h>

#include "platform/posix/descriptor.hpp"
#include "platform/posix/spawning.hpp"

namespace weft {

std::filesystem::path own_library() {
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(&own_library), &found);
  return std::filesystem::canonical(found.dli_fname);
}

Companion::Companion(const std::vector<std::string>& command) {
  auto [ours, theirs] = make_socket_pair();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  // It would keep the program's own files and sockets open.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int failure =
      posix_spawn(&child, command[0].c_str(), &actions, nullptr, null_terminated(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw_system_error(text("cannot run '", command[0], "'"), failure);
  channel_ = ours.release();
  process_ = child;
}

int Companion::wait() const {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(static_cast<pid_t>(process_), &status, 0)) < 0 ? 0 : shell_status(status);
}

}  // namespace weft
