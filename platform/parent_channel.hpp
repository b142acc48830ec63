// A child's end of the two-way byte stream that Children gave it. Calls block, and throw once the parent is gone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft {

class ParentChannel {
 public:
  // From here on this process dies with the parent, even with a script between them, and does not pass the channel on.
  explicit ParentChannel(const std::string& token);
  // Our end of the channel to a Companion, which serves us as a parent would.
  explicit ParentChannel(std::intptr_t handle) : handle_(handle) {}

  void write(std::string_view bytes) const;
  // At least one byte.
  std::string read() const;
  // Whether read() would return at once.
  bool has_input() const;

 private:
  std::intptr_t handle_ = 0;  // open until the process ends
};

}  // namespace weft
