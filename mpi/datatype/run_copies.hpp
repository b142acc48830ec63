// The innermost loops of packing: copies of many runs of one length, each compiled for a range of lengths.
#pragma once

#include <cstddef>

namespace weft {

// Runs that are a fixed distance apart.
struct Strided {
  std::byte* first;
  std::ptrdiff_t stride;
};

// Runs at the listed distances from a base.
struct Listed {
  std::byte* base;
  const std::ptrdiff_t* offsets;
};

void copy_runs(Strided to, Strided from, std::size_t count, std::size_t bytes);
void copy_runs(Strided to, Listed from, std::size_t count, std::size_t bytes);
void copy_runs(Listed to, Strided from, std::size_t count, std::size_t bytes);

}  // namespace weft
