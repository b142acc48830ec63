// Lays arrays out in a SharedSpace, one after another. Processes that ask for the same arrays in the same order
// share them. They start as zeros.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "platform/memory.hpp"
#include "platform/shared_space.hpp"

namespace weft::sim {

class SharedArrays {
 public:
  // `is_alone`: this process runs all the ranks.
  explicit SharedArrays(const SharedSpace& space, bool is_alone = false) : space_(space), is_alone_(is_alone) {}

  template <class T>
  std::span<T> take(std::size_t count) {
    const std::size_t blocks = (count * sizeof(T) + SharedSpace::alignment - 1) / SharedSpace::alignment;
    const std::size_t bytes = blocks * SharedSpace::alignment;
    mappings_.push_back(space_.map(end_, bytes));
    end_ += bytes;
    return {reinterpret_cast<T*>(mappings_.back().get()), count};
  }

  // For what only the ranks use, once nothing else is left to take. Private memory is faster.
  std::span<std::byte> take_for_ranks(std::size_t bytes) {
    if (!is_alone_) return take<std::byte>(bytes);
    return {mappings_.emplace_back(map_private(bytes)).get(), bytes};
  }

  template <class T>
  T& take_one() {
    return take<T>(1).front();
  }

 private:
  const SharedSpace& space_;
  bool is_alone_;
  std::vector<Mapping> mappings_;
  std::uint64_t end_ = 0;
};

}  // namespace weft::sim
