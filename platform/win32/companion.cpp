#include "platform/companion.hpp"

#include <cstdlib>

#include "platform/win32/inheritance.hpp"

namespace weft {

std::filesystem::path own_library() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<LPCWSTR>(&own_library), &module);
  return path_of_module(module);
}

Companion::Companion(const std::vector<std::string>& command) {
  PipePair pipe = make_pipe_pair();
  SetHandleInformation(pipe.blocking.get(), HANDLE_FLAG_INHERIT, 0);
  SetHandleInformation(pipe.overlapped.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  const OwnedHandle out = share_stream(STD_OUTPUT_HANDLE);
  const OwnedHandle err = share_stream(STD_ERROR_HANDLE);
  HANDLE inherited[] = {pipe.overlapped.get(), out.get(), err.get()};
  Attributes attributes(inherited, nullptr);
  STARTUPINFOEXW startup = startup_with(inherited[0], inherited[1], inherited[2], attributes);
  std::wstring line = command_line(command);
  const std::wstring executable = widen(command[0]);
  const std::string failure = text("cannot run '", command[0], "'");
  PROCESS_INFORMATION started{};
  if (!CreateProcessW(executable.c_str(), line.data(), nullptr, nullptr, TRUE, EXTENDED_STARTUPINFO_PRESENT, nullptr,
                      nullptr, &startup.StartupInfo, &started)) {
    throw_system_error(failure);
  }
  CloseHandle(started.hThread);
  channel_ = reinterpret_cast<std::intptr_t>(pipe.blocking.release());
  process_ = reinterpret_cast<std::intptr_t>(started.hProcess);
}

int Companion::wait() const {
  const OwnedHandle process(reinterpret_cast<HANDLE>(process_));
  return exit_status_of(process.get());
}

}  // namespace weft
