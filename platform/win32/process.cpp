#include "platform/process.hpp"

#include <cstdlib>

#include "platform/text.hpp"
#include "platform/win32/spawning.hpp"

namespace weft {

const Conventions conventions{.path_list_separator = ';',
                              .slash_starts_options = true,
                              .current_folder_first = true,
                              .libraries_on_path = true,
                              .status_mask = ~0};

std::filesystem::path own_executable() { return path_of_module(nullptr); }

void set_environment_variable(const std::string& name, const std::string& value) {
  _wputenv_s(widen(name).c_str(), widen(value).c_str());
}

// The C library keeps a copy of the environment, which system() passes on.
void remove_environment_variable(const std::string& name) {
  _wputenv_s(widen(name).c_str(), L"");
  SetEnvironmentVariableW(widen(name).c_str(), nullptr);
}

int exit_status_for(int code) { return code; }

std::optional<std::filesystem::path> executable_at(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::path with_suffix = path.native() + L".exe";
  if (is_regular_file(with_suffix, ignored)) return with_suffix;
  if (path.has_extension() && is_regular_file(path, ignored)) return path;
  return std::nullopt;
}

int run_program(const std::vector<std::string>& command, std::string* output) {
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  OwnedHandle read_end;
  OwnedHandle write_end;
  if (output != nullptr) {
    SECURITY_ATTRIBUTES attributes = inheritable();
    HANDLE ours = nullptr;
    if (!CreatePipe(&ours, &startup.hStdOutput, &attributes, 0)) throw_system_error("cannot create a pipe");
    read_end.reset(ours);
    write_end.reset(startup.hStdOutput);
    startup.hStdError = startup.hStdOutput;
  }
  PROCESS_INFORMATION started{};
  const std::string failure = text("cannot run '", command[0], "'");
  std::wstring line = command_line(command);
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &started)) {
    throw_system_error(failure);
  }
  const OwnedHandle process(started.hProcess);
  CloseHandle(started.hThread);
  write_end.reset();
  if (output != nullptr) {
    char buffer[4096];
    for (DWORD got = 0; ReadFile(read_end.get(), buffer, sizeof buffer, &got, nullptr);) output->append(buffer, got);
  }
  return exit_status_of(process.get());
}

}  // namespace weft
