// A buffer cut into one piece for each rank, and ranges of such pieces that wrap around.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "mpi/datatype/buffer.hpp"

namespace weft {

class Pieces {
 public:
  // As even as can be, the longer ones first.
  Pieces(const Buffer& whole, int pieces)
      : whole_(whole), least_(whole.count() / pieces), longer_(whole.count() % pieces) {}
  // Piece k has `count_of(k)` items.
  template <class CountOf>
  Pieces(const Buffer& whole, int pieces, CountOf count_of) : whole_(whole), starts_(pieces + 1) {
    for (int piece = 0; piece < pieces; ++piece) starts_[piece + 1] = starts_[piece] + count_of(piece);
  }

  // The same cuts in another buffer.
  Pieces of(const Buffer& whole) const {
    Pieces same = *this;
    same.whole_ = whole;
    return same;
  }

  const Buffer& whole() const { return whole_; }
  std::size_t start(std::size_t piece) const {
    return starts_.empty() ? piece * least_ + std::min(piece, longer_) : starts_[piece];
  }
  Buffer operator[](int piece) const { return range(piece, 1); }
  Buffer range(int first, int pieces) const {
    return whole_.items(static_cast<std::ptrdiff_t>(start(first)), start(first + pieces) - start(first));
  }

 private:
  Buffer whole_;
  std::size_t least_ = 0;
  std::size_t longer_ = 0;
  std::vector<std::size_t> starts_;
};

// Calls `visit(first, count)` for `count` of `size` ranks from `first` on: twice if they go on past the last to rank 0.
template <class Visit>
void for_each_span(int first, int count, int size, Visit visit) {
  const int before_end = std::min(count, size - first);
  visit(first, before_end);
  if (before_end < count) visit(0, count - before_end);
}

}  // namespace weft
