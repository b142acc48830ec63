// What sharing.cpp needs of each system: an executable's imports, and which of them are known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "platform/open_file.hpp"

namespace weft {

struct ProgramFile {
  struct Symbol {
    std::string name;
    std::string library;  // empty where the file does not say
    bool is_variable = false;
  };

  std::vector<std::string> libraries;
  std::vector<Symbol> imports;
  std::size_t variable_bytes = 0;
};

// Its text completes "... cannot share a process, since ...".
struct Unshareable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws Unshareable.
ProgramFile read_program_file(const std::filesystem::path& executable);

// Each is a list for is_listed().
struct KnownImports {
  std::string_view mpi_library;
  std::string_view libraries;            // the others that a program may load
  std::string_view stateless_libraries;  // those of them whose every function is safe
  std::string_view stateless;            // functions and variables, besides the standard C ones
  std::string_view revealing;
};
extern const KnownImports known_imports;

// Reads parts of a file that may be damaged, or no program at all.
class FileParts {
 public:
  explicit FileParts(const std::filesystem::path& path) : file_(open_file(to_utf8(path), "rb")) {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (!file_ || error) throw Unshareable("the program cannot be read");
  }

  [[noreturn]] static void reject() { throw Unshareable("the program is a script, or not an ordinary executable"); }

  template <class T>
  std::vector<T> array(std::uint64_t offset, std::uint64_t count) const {
    if (offset > size_ || count > (size_ - offset) / sizeof(T)) reject();
    std::vector<T> items(count);
    if (std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) != 0) reject();
    if (count != 0 && std::fread(items.data(), sizeof(T), count, file_.get()) != count) reject();
    return items;
  }

  template <class T>
  T one(std::uint64_t offset) const {
    return array<T>(offset, 1).front();
  }

  // Up to a zero byte.
  std::string string(std::uint64_t offset) const {
    std::string letters;
    for (char letter = one<char>(offset); letter != '\0'; letter = static_cast<char>(std::fgetc(file_.get()))) {
      if (std::feof(file_.get()) != 0 || std::ferror(file_.get()) != 0) reject();
      letters += letter;
    }
    return letters;
  }

 private:
  OwnedFile file_;
  std::uint64_t size_ = 0;
};

}  // namespace weft
