#include "tools/wrappers/wrapper.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <stdexcept>

#include "platform/process.hpp"
#include "platform/text.hpp"

namespace weft::wrapper {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string folder(const Toolchain& toolchain, const char* name) {
  const std::u8string path = (toolchain.prefix / name).generic_u8string();
  return {path.begin(), path.end()};
}

bool takes_msvc_options(const Toolchain& toolchain) {
  return is_one_of(to_utf8(to_path(toolchain.compiler[0]).stem()), {"cl", "CL", "clang-cl"});
}

Words compile_flags(const Toolchain& toolchain) { return {"-I" + folder(toolchain, "include")}; }

Words link_flags(const Toolchain& toolchain) {
  const std::string lib = folder(toolchain, "lib");
  if (takes_msvc_options(toolchain)) return {text(lib, '/', toolchain.import_library)};
  if (!toolchain.records_library_path) return {"-L" + lib, "-lmpi_abi"};
  // -Wl is what every build system can read, but it would split the path at a comma.
  if (lib.find_first_of(", ") == std::string::npos) return {"-L" + lib, "-Wl,-rpath," + lib, "-lmpi_abi"};
  return {"-L" + lib, "-Xlinker", "-rpath", "-Xlinker", lib, "-lmpi_abi"};
}

// For a shell, and for CMake's FindMPI, which wants -I and -L outside the quotation marks.
std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return letter >= 128 || std::isalnum(letter) != 0 ||
           std::string_view("-_+=/.,:@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  const std::size_t outside = word.starts_with("-I") || word.starts_with("-L") ? 2 : 0;
  std::string result = word.substr(0, outside) + '"';
  for (const char letter : word.substr(outside)) {
    if (std::string_view("\"\\$`").find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string joined(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += text(line.empty() ? "" : " ", quoted(word));
  return line;
}

// The query in its usual spelling, or empty. A compiler might take an unknown one for an option and succeed.
std::string query_in(std::string_view argument) {
  if (argument.starts_with("--")) argument.remove_prefix(1);
  const bool shows = argument.starts_with("-show") && argument != "-showIncludes";
  if (is_one_of(argument, {"-compile-info", "-compile_info"})) return "-compile-info";
  if (is_one_of(argument, {"-link-info", "-link_info"})) return "-link-info";
  return shows || argument.starts_with("-cray-print-opts") ? std::string(argument) : "";
}

std::string_view processor_of(std::string_view triplet) {
  const std::string_view processor = triplet.substr(0, triplet.find('-'));
  return processor == "amd64" ? "x86_64" : processor == "arm64" ? "aarch64" : processor;
}

bool is_for_windows(std::string_view triplet) {
  return triplet.find("mingw") != std::string_view::npos || triplet.find("windows") != std::string_view::npos;
}

}  // namespace

bool links(const Words& arguments) {
  const auto stops_early = [](const std::string& argument) {
    return is_one_of(argument, {"-c", "-E", "-S", "-M", "-MM", "-fsyntax-only", "/c", "/E", "/EP", "/P"});
  };
  // With no file, as in `mpicc -v`, a library among the arguments would start a link that must fail.
  const auto is_input = [](const std::string& argument) {
    return !argument.starts_with('-') || argument == "-" || argument.starts_with("-l");
  };
  return std::ranges::none_of(arguments, stops_early) && std::ranges::any_of(arguments, is_input);
}

// The library comes last, after the files that need it. Our mpi.h comes first, before any other MPI's.
Words compiler_command(const Toolchain& toolchain, const Words& arguments) {
  return toolchain.compiler + compile_flags(toolchain) + arguments +
         (links(arguments) ? link_flags(toolchain) : Words{});
}

std::optional<std::string> answer_query(const Toolchain& toolchain, const Words& arguments) {
  const auto found = std::ranges::find_if(arguments, [](const std::string& word) { return !query_in(word).empty(); });
  if (found == arguments.end()) return std::nullopt;
  const std::string query = query_in(*found);
  const Words rest = Words(arguments.begin(), found) + Words(found + 1, arguments.end());
  const Words compiling = toolchain.compiler + compile_flags(toolchain) + rest;
  const bool shows_command = is_one_of(query, {"-show", "-showme"});
  if (shows_command && !rest.empty()) return joined(compiler_command(toolchain, rest));
  if (shows_command || query == "-link-info") return joined(compiling + link_flags(toolchain));
  if (query == "-compile-info") return joined(compiling);
  if (is_one_of(query, {"-showme:compile", "-show-compile-info"})) return joined(compile_flags(toolchain));
  if (is_one_of(query, {"-showme:link", "-show-link-info"})) return joined(link_flags(toolchain));
  if (query == "-showme:command") return joined(toolchain.compiler);
  if (query == "-showme:incdirs") return quoted(folder(toolchain, "include"));
  if (query == "-showme:libdirs") return quoted(folder(toolchain, "lib"));
  if (query == "-showme:libs") return "mpi_abi";
  if (query == "-showme:version") return "Weft MPI " WEFT_VERSION;
  throw std::invalid_argument(text("unknown query '", *found, "'; try -show, -showme:compile or -showme:link"));
}

bool same_target(std::string_view triplet, std::string_view other) {
  return processor_of(triplet) == processor_of(other) && is_for_windows(triplet) == is_for_windows(other);
}

}  // namespace weft::wrapper
