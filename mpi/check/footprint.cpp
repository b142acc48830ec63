#include "mpi/check/footprint.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "mpi/check/mistake.hpp"

namespace weft::check {
namespace {

constexpr std::size_t most_pieces = std::size_t{1} << 18;
constexpr std::size_t longest_copy = std::size_t{16} << 10;
constexpr std::size_t hashed_at_once = std::size_t{256} << 10;

std::uint64_t address_of(const std::byte* place) { return reinterpret_cast<std::uintptr_t>(place); }

std::string_view packed(const Buffer& data, std::size_t offset, std::size_t bytes, std::string& stage) {
  if (data.is_contiguous()) return {reinterpret_cast<const char*>(data.start() + offset), bytes};
  stage.resize(bytes);
  data.pack(offset, reinterpret_cast<std::byte*>(stage.data()), bytes);
  return stage;
}

}  // namespace

Footprint::Footprint(std::span<const KeptBuffer> buffers) {
  if (!std::ranges::all_of(buffers, [&](const Buffer& buffer) { return try_add(buffer); })) runs_ = {};
  pieces_ = 0;
  if (runs_.size() < 2) return;
  if (!std::ranges::is_sorted(runs_, {}, &Run::start)) std::ranges::sort(runs_, {}, &Run::start);
  auto last = runs_.begin();
  for (auto run = last + 1; run != runs_.end(); ++run) {
    overlaps_itself_ = overlaps_itself_ || run->start < last->end;
    if (run->start > last->end) *++last = *run;
    last->end = std::max(last->end, run->end);
  }
  runs_.erase(last + 1, runs_.end());
}

bool Footprint::try_add(std::uint64_t start, std::size_t bytes) {
  if (bytes > 0) runs_.push_back({start, start + bytes});
  return ++pieces_ <= most_pieces;
}

bool Footprint::try_add(const Layout& layout, std::uint64_t base) {
  std::uint64_t at = base + layout.offset;
  for (std::size_t done = 0; done < layout.count; ++done, at += layout.stride) {
    if (!(layout.sequence ? try_add(*layout.sequence, at) : try_add(at, layout.block))) return false;
  }
  return true;
}

bool Footprint::try_add(const Sequence& sequence, std::uint64_t base) {
  for (std::size_t index = 0; index < sequence.offsets.size(); ++index) {
    const std::size_t bytes =
        sequence.starts.empty() ? sequence.run_bytes : sequence.starts[index + 1] - sequence.starts[index];
    if (!try_add(base + sequence.offsets[index], bytes)) return false;
  }
  return std::ranges::all_of(sequence.parts, [&](const Layout& part) { return try_add(part, base); });
}

bool Footprint::try_add(const Buffer& buffer) {
  if (buffer.is_dense()) return try_add(address_of(buffer.start()), buffer.bytes());
  const Datatype& type = *buffer.type();
  return try_add(repeated(type.layout, buffer.count(), type.extent), address_of(buffer.base()));
}

bool Footprint::overlaps(const Footprint& other) const {
  auto ours = runs_.begin();
  auto theirs = other.runs_.begin();
  while (ours != runs_.end() && theirs != other.runs_.end()) {
    if (ours->start < theirs->end && theirs->start < ours->end) return true;
    ++(ours->end <= theirs->start ? ours : theirs);
  }
  return false;
}

std::string digest_of(const Buffer& data, std::size_t bytes) {
  if (bytes == 0) return {};
  std::string stage;
  if (bytes <= longest_copy) return std::string(packed(data, 0, bytes, stage));
  std::string hashes;
  for (std::size_t offset = 0; offset < bytes; offset += hashed_at_once) {
    const std::string_view part = packed(data, offset, std::min(hashed_at_once, bytes - offset), stage);
    put_number(hashes, std::hash<std::string_view>()(part));
  }
  return hashes;
}

}  // namespace weft::check
