// Whether instances of an executable can share a process and still behave as if each had its own. Whatever is not
// known to be safe counts as unsafe.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace weft {

struct Sharing {
  std::string obstacle = {};  // why they cannot at all, such as "the program loads libz.so.1"; or empty
  std::vector<std::string> unsafe_calls = {};     // an instance that makes one is refused
  std::vector<std::string> revealing_calls = {};  // these work, but concern the whole process, as getpid does
  std::vector<std::string> safe_calls = {};
  std::size_t variable_bytes = 0;  // copied out and in at each switch
};

Sharing examine_program(const std::filesystem::path& executable);

}  // namespace weft
