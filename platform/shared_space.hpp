// Memory shared by the processes of one job on one machine. It has no name in any file system, so it ends with
// the last of them, however they end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace weft {

// One piece of a SharedSpace, visible in this process for as long as the pointer lives.
using Mapping = std::shared_ptr<std::byte>;

class SharedSpace {
 public:
  // Offsets are multiples of this, the largest granularity among the systems.
  static constexpr std::uint64_t alignment = std::uint64_t{64} * 1024;

  // Makes an empty space. Child processes can open it.
  SharedSpace();
  // Opens the space that an ancestor made.
  explicit SharedSpace(std::string token);
  SharedSpace(const SharedSpace&) = delete;
  SharedSpace& operator=(const SharedSpace&) = delete;
  ~SharedSpace();

  const std::string& token() const { return token_; }

  // Maps a piece, which starts as zeros. Pieces do not overlap, and all who use one give the same offset and size.
  // Its contents last only while some process has it mapped. Windows charges a whole piece against its commit limit.
  Mapping map(std::uint64_t offset, std::size_t bytes) const;
  // Says that a piece will not be used again, so its memory can go back to the system.
  static void discard(const Mapping& piece, std::size_t bytes);

 private:
  std::string token_;
};

}  // namespace weft
