// Opens a C stream by a name in UTF-8, for code that does without iostreams.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "platform/process.hpp"

namespace weft {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OwnedFile = std::unique_ptr<std::FILE, FileCloser>;

// Null on failure, with the cause in errno.
inline OwnedFile open_file(const std::string& path, const std::string& mode) {
#if defined(_WIN32)
  return OwnedFile(_wfopen(to_path(path).c_str(), to_path(mode).c_str()));
#else
  return OwnedFile(std::fopen(path.c_str(), (mode + 'e').c_str()));
#endif
}

}  // namespace weft
