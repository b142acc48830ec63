#include "mpi/rma/verb.hpp"

#include <array>
#include <cstring>

#include "mpi/datatype/run_copies.hpp"
#include "mpi/datatype/scratch.hpp"
#include "platform/round_up.hpp"

namespace weft::rma {
namespace {

std::size_t size_of(Format format) {
  using enum Format;
  switch (format) {
    case int16:
    case uint16:
    case float16: return 2;
    case int32:
    case uint32:
    case float32: return 4;
    case int64:
    case uint64:
    case float64: return 8;
    case int128:
    case float128: return 16;
    case long_double: return sizeof(long double);
    default: return 1;
  }
}

// A kernel wants its pairs as C lays them out, with padding.
void combine_pairs(const Verb& verb, std::byte* packed, std::size_t bytes, const std::byte* source) {
  using Pair = std::array<std::byte, 32>;
  const std::size_t value_bytes = size_of(verb.element.format);
  const std::size_t index_bytes = verb.element_bytes - value_bytes;
  const std::size_t index_at = round_up(value_bytes, index_bytes);
  const auto unpacked = [&](const std::byte* from) {
    Pair pair{};
    std::memcpy(pair.data(), from, value_bytes);
    std::memcpy(&pair[index_at], from + value_bytes, index_bytes);
    return pair;
  };
  for (std::size_t at = 0; at < bytes; at += verb.element_bytes) {
    Pair pair = unpacked(packed + at);
    verb.kernel(pair.data(), unpacked(source + at).data(), pair.data(), 1);
    std::memcpy(packed + at, pair.data(), value_bytes);
    std::memcpy(packed + at + value_bytes, &pair[index_at], index_bytes);
  }
}

void copy_segment(Strided to, Strided from, const Segment& segment) {
  if (segment.count == 1) return copy_bytes(to.first, from.first, segment.bytes);
  copy_runs(to, from, segment.count, segment.bytes);
}

}  // namespace

std::size_t packed_size(Element element) {
  const std::size_t bytes = size_of(element.format);
  if (element.family == Family::pair) return bytes + size_of(element.index);
  return element.family == Family::complex ? 2 * bytes : bytes;
}

void MappedMemory::read(const Piece& piece, std::byte* to) const {
  for (const Segment& segment : piece.segments) {
    copy_segment({to, segment.bytes}, {at(segment), static_cast<std::ptrdiff_t>(segment.stride)}, segment);
    to += std::size_t{segment.count} * segment.bytes;
  }
}

void MappedMemory::write(const Piece& piece, const std::byte* from) const {
  for (const Segment& segment : piece.segments) {
    copy_segment({at(segment), static_cast<std::ptrdiff_t>(segment.stride)},
                 {const_cast<std::byte*>(from), segment.bytes}, segment);
    from += std::size_t{segment.count} * segment.bytes;
  }
}

std::byte* MappedMemory::address_of(const Piece& piece) const {
  return piece.is_run() ? at(piece.segments[0]) : nullptr;
}

void perform(const Verb& verb, std::byte* packed, std::size_t bytes, const std::byte* source, std::byte* result) {
  // Programs fetch and add with one variable for both.
  std::array<std::byte, 64> operands;
  if (source == result && verb.fetches() && verb.source_bytes(bytes) <= operands.size()) {
    copy_bytes(operands.data(), source, verb.source_bytes(bytes));
    source = operands.data();
  }
  if (verb.fetches()) copy_bytes(result, packed, bytes);
  if (!verb.writes()) return;
  if (verb.action == Action::compare_and_swap && std::memcmp(packed, source + bytes, bytes) != 0) return;
  if (verb.kernel == nullptr) return copy_bytes(packed, source, bytes);
  if (verb.element.family == Family::pair) return combine_pairs(verb, packed, bytes, source);
  verb.kernel(packed, source, packed, bytes / verb.element_bytes);
}

void perform(const Verb& verb, const Memory& memory, const Piece& piece, const std::byte* source, std::byte* result,
             Pool& pool) {
  if (std::byte* run = memory.address_of(piece)) return perform(verb, run, piece.bytes, source, result);
  if (!verb.writes()) return memory.read(piece, result);
  if (!verb.fetches() && verb.kernel == nullptr) return memory.write(piece, source);
  const Scratch scratch(pool, piece.bytes);
  std::byte* const packed = scratch.buffer().start();
  memory.read(piece, packed);
  perform(verb, packed, piece.bytes, source, result);
  memory.write(piece, packed);
}

}  // namespace weft::rma
