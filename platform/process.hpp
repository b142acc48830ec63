// This process's environment and place, and running another program to its end. All text is UTF-8.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// What users expect to be different on the two systems.
struct Conventions {
  char path_list_separator;
  bool slash_starts_options;
  bool current_folder_first;  // a program there is preferred to one on PATH
  bool libraries_on_path;     // shared libraries are found through PATH, and programs cannot record where they are
  int status_mask;            // the bits of an exit status that reach the parent
};
extern const Conventions conventions;

inline std::filesystem::path to_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

// With symbolic links resolved.
std::filesystem::path own_executable();

void set_environment_variable(const std::string& name, const std::string& value);
void remove_environment_variable(const std::string& name);

// The status to exit with for `code`: the same, unless the system would cut a failure down to zero.
int exit_status_for(int code);

// The file to run for `path`, if there is one: on Windows, ".exe" may be left out.
std::optional<std::filesystem::path> executable_at(const std::filesystem::path& path);

// Runs `command`, whose first word is looked up on PATH, and returns its exit status. With `output`, collects what it
// prints there. Throws if it cannot start.
int run_program(const std::vector<std::string>& command, std::string* output = nullptr);

}  // namespace weft
