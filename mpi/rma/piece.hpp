// The target's side of an access, cut into pieces that each say by themselves where their bytes lie. A target needs
// no datatype for them, and can check each one against its window.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "mpi/datatype/buffer.hpp"
#include "platform/little_endian.hpp"

namespace weft::rma {

// `count` runs of `bytes` each, `stride` apart. Offsets wrap as addresses do.
struct Segment {
  std::uint64_t run(std::size_t index) const { return offset + index * stride; }

  Little<std::uint64_t> offset;
  Little<std::uint64_t> stride;
  Little<std::uint32_t> count;
  Little<std::uint32_t> bytes;
};

struct Piece {
  bool is_run() const { return segments.size() == 1 && segments[0].count == 1; }

  // Calls visit(offset, bytes).
  template <class Visit>
  void for_each_run(Visit visit) const {
    for (const Segment& segment : segments) {
      for (std::size_t index = 0; index < segment.count; ++index) visit(segment.run(index), std::size_t{segment.bytes});
    }
  }

  std::span<const Segment> segments;
  std::size_t skip = 0;  // the packed bytes of the earlier pieces
  std::size_t bytes = 0;
};

struct PieceLimits {
  std::size_t bytes = std::size_t{1} << 30;
  std::size_t segments = 1000;
  std::size_t unit = 1;  // no element of this size is cut
};

void slice_slowly(const Buffer& buffer, std::size_t bytes, const PieceLimits& limits,
                  const std::function<void(const Piece&)>& visit);

// Visits the first `bytes` of the buffer's packed form, which are not none. Offsets are the buffer's addresses.
template <class Visit>
WEFT_INLINE void slice(const Buffer& buffer, std::size_t bytes, const PieceLimits& limits, Visit visit) {
  if (!buffer.is_contiguous() || bytes > limits.bytes) return slice_slowly(buffer, bytes, limits, std::ref(visit));
  const Segment whole{reinterpret_cast<std::uintptr_t>(buffer.start()), 0, 1, static_cast<std::uint32_t>(bytes)};
  visit(Piece{{&whole, 1}, 0, bytes});
}

// At most this many runs of bytes make up the buffer.
std::size_t runs_in(const Buffer& buffer);

// The offsets that a window lets others access: those within its size, or the addresses attached to it.
class Spans {
 public:
  struct Span {
    bool covers(std::uint64_t first, std::uint64_t length) const {
      return first - start <= bytes && length <= bytes - (first - start);
    }

    std::uint64_t start;
    std::uint64_t bytes;
  };

  // Returns false if it overlaps one that is here.
  bool add(Span span);
  // Returns whether a span starts there.
  bool remove(std::uint64_t start);
  bool covers(const Piece& piece) const;

  std::vector<Span> sorted;  // none is empty

 private:
  bool covers(std::uint64_t first, std::uint64_t length) const;
  bool covers(const Segment& segment) const;

  std::vector<std::uint64_t> empty_ones_;
};

// From the lowest byte of `count` items to the highest, given the lowest byte of the first.
constexpr Spans::Span span_of(std::uint64_t first, std::uint64_t item_bytes, std::uint64_t count, std::int64_t stride) {
  const std::uint64_t reach = (count - 1) * static_cast<std::uint64_t>(stride);
  return stride < 0 ? Spans::Span{first + reach, item_bytes - reach} : Spans::Span{first, item_bytes + reach};
}

}  // namespace weft::rma
