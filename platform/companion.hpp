// A program that a library starts to serve its process. It shares our output, and its standard input is a two-way
// channel to us, which ends when we do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "platform/parent_channel.hpp"

namespace weft {

// The shared library, or else the executable, that holds this code. With symbolic links resolved.
std::filesystem::path own_library();

class Companion {
 public:
  // The first word is the program's path. Throws if it cannot start.
  explicit Companion(const std::vector<std::string>& command);

  ParentChannel channel() const { return ParentChannel(channel_); }

  // Waits for its end and gives its status as a shell would, or 0 if the program has collected that itself.
  int wait() const;

 private:
  std::intptr_t channel_ = 0;
  std::intptr_t process_ = 0;
};

}  // namespace weft
