#include "mpi/rma/piece.hpp"

#include <algorithm>

#include "platform/round_up.hpp"

namespace weft::rma {
namespace {

class Slicer {
 public:
  Slicer(std::size_t bytes, const PieceLimits& limits, const std::function<void(const Piece&)>& visit)
      : limits_(limits), visit_(visit), left_(bytes) {
    begin_piece();
  }

  void walk(const Layout& layout, std::uint64_t base, std::size_t count) {
    std::uint64_t at = base + layout.offset;
    if (!layout.sequence) return add_runs(at, layout.stride, count, layout.block);
    const Sequence& sequence = *layout.sequence;
    for (; count > 0 && left_ > 0; --count, at += layout.stride) {
      for (const Layout& part : sequence.parts) walk(part, at, part.count);
      for (std::size_t index = 0; index < sequence.offsets.size(); ++index) {
        add_run(at + sequence.offsets[index],
                sequence.starts.empty() ? sequence.run_bytes : sequence.starts[index + 1] - sequence.starts[index]);
      }
    }
  }

  void add_run(std::uint64_t offset, std::size_t bytes) {
    while (bytes > 0 && left_ > 0) {
      const std::size_t taken = std::min(bytes, room_);
      add(offset, 0, 1, taken);
      offset += taken;
      bytes -= taken;
    }
  }

 private:
  // Enough to finish an element: a pair has two runs.
  static constexpr std::size_t spare_segments = 2;

  void begin_piece() {
    segments_.clear();
    piece_ = {{}, piece_.skip + piece_.bytes, 0};
    room_ = std::min(left_, limits_.bytes / limits_.unit * limits_.unit);
  }

  void add_runs(std::uint64_t offset, std::uint64_t stride, std::size_t count, std::size_t bytes) {
    while (count > 0 && left_ > 0) {
      const std::size_t taken = std::clamp<std::size_t>(room_ / bytes, 1, count);
      taken == 1 ? add_run(offset, bytes) : add(offset, stride, taken, bytes);
      offset += taken * stride;
      count -= taken;
    }
  }

  void add(std::uint64_t offset, std::uint64_t stride, std::size_t count, std::size_t bytes) {
    segments_.push_back({offset, stride, static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(bytes)});
    piece_.bytes += count * bytes;
    left_ -= count * bytes;
    room_ -= count * bytes;
    if (segments_.size() + spare_segments >= limits_.segments) {
      room_ = std::min(room_, round_up(piece_.bytes, limits_.unit) - piece_.bytes);
    }
    if (room_ > 0) return;
    piece_.segments = segments_;
    visit_(piece_);
    begin_piece();
  }

  const PieceLimits& limits_;
  const std::function<void(const Piece&)>& visit_;
  std::size_t left_;
  std::size_t room_ = 0;
  std::vector<Segment> segments_;
  Piece piece_;
};

}  // namespace

void slice_slowly(const Buffer& buffer, std::size_t bytes, const PieceLimits& limits,
                  const std::function<void(const Piece&)>& visit) {
  Slicer slicer(bytes, limits, visit);
  if (buffer.is_contiguous()) return slicer.add_run(reinterpret_cast<std::uintptr_t>(buffer.start()), bytes);
  const Datatype& type = *buffer.type();
  const Layout& layout = bytes <= type.size ? type.layout : type.items;
  slicer.walk(layout, reinterpret_cast<std::uintptr_t>(buffer.base()), (bytes + layout.block - 1) / layout.block);
}

std::size_t runs_in(const Buffer& buffer) {
  if (buffer.is_contiguous()) return 1;
  const Layout& layout = buffer.type()->layout;
  return buffer.count() * layout.count * (layout.sequence ? layout.sequence->total_runs : 1);
}

bool Spans::add(Span span) {
  if (span.bytes == 0) {
    empty_ones_.push_back(span.start);
    return true;
  }
  const auto after = std::ranges::upper_bound(sorted, span.start, {}, &Span::start);
  if (covers(span.start, 1) || (after != sorted.end() && span.covers(after->start, 1))) return false;
  sorted.insert(after, span);
  return true;
}

bool Spans::remove(std::uint64_t start) {
  if (const auto found = std::ranges::find(empty_ones_, start); found != empty_ones_.end()) {
    empty_ones_.erase(found);
    return true;
  }
  const auto found = std::ranges::lower_bound(sorted, start, {}, &Span::start);
  if (found == sorted.end() || found->start != start) return false;
  sorted.erase(found);
  return true;
}

bool Spans::covers(std::uint64_t first, std::uint64_t length) const {
  auto next = std::ranges::upper_bound(sorted, first, {}, &Span::start);
  if (next == sorted.begin()) return false;
  // Memory that was attached in adjoining parts can be accessed as one.
  for (Span joined = *std::prev(next); !joined.covers(first, length); joined.bytes += next++->bytes) {
    if (next == sorted.end() || next->start != joined.start + joined.bytes) return false;
  }
  return true;
}

bool Spans::covers(const Segment& segment) const {
  // With a longer stride, the span of the whole segment could wrap around.
  constexpr std::int64_t longest_stride = std::int64_t{1} << 31;
  const auto stride = static_cast<std::int64_t>(segment.stride);
  if (stride > -longest_stride && stride < longest_stride) {
    const Span whole = span_of(segment.offset, segment.bytes, segment.count, stride);
    if (covers(whole.start, whole.bytes)) return true;
  }
  for (std::size_t index = 0; index < segment.count; ++index) {
    if (!covers(segment.run(index), segment.bytes)) return false;
  }
  return true;
}

bool Spans::covers(const Piece& piece) const {
  return std::ranges::all_of(piece.segments, [this](const Segment& segment) { return covers(segment); });
}

}  // namespace weft::rma
