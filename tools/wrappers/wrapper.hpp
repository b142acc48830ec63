// Turns the arguments of mpicc or mpicxx into a compiler's command line, or into the answer to a query.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::wrapper {

using Words = std::vector<std::string>;

struct Toolchain {
  Words compiler;                // the program, and any arguments that came with it
  std::filesystem::path prefix;  // of the install
  bool records_library_path;     // as an rpath
  std::string import_library;    // its file's name, for compilers that take MSVC's options
};

// Whether the compiler will link, given these arguments.
bool links(const Words& arguments);

Words compiler_command(const Toolchain& toolchain, const Words& arguments);

// The line to print if the arguments hold a query such as -show. Throws std::invalid_argument on an unknown one.
std::optional<std::string> answer_query(const Toolchain& toolchain, const Words& arguments);

// Whether programs built for one GNU triplet can link a library built for the other.
bool same_target(std::string_view triplet, std::string_view other);

}  // namespace weft::wrapper
