// Lays arrays out in a SharedSpace, one after another. Processes that ask for the same arrays in the same order
// share them. They start as zeros.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "platform/shared_space.hpp"

namespace weft::sim {

class SharedArrays {
 public:
  explicit SharedArrays(const SharedSpace& space) : space_(space) {}

  template <class T>
  std::span<T> take(std::size_t count) {
    const std::size_t blocks = (count * sizeof(T) + SharedSpace::alignment - 1) / SharedSpace::alignment;
    const std::size_t bytes = blocks * SharedSpace::alignment;
    mappings_.push_back(space_.map(end_, bytes));
    end_ += bytes;
    return {reinterpret_cast<T*>(mappings_.back().get()), count};
  }

  template <class T>
  T& take_one() {
    return take<T>(1).front();
  }

 private:
  const SharedSpace& space_;
  std::vector<Mapping> mappings_;
  std::uint64_t end_ = 0;
};

}  // namespace weft::sim
