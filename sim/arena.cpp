#include "sim/arena.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "platform/compiler.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t first_piece_size = 4 * Arena::max_block;

std::size_t size_class(std::size_t bytes) { return std::bit_width(std::max(bytes, cache_line) - 1); }

}  // namespace

Arena::Arena(SharedArrays& arrays) : arrays_(arrays), state_(arrays.take_one<State>()) { map_next_piece(); }

void Arena::map_next_piece() { pieces_.push_back(arrays_.take_for_ranks(first_piece_size << pieces_.size())); }

void Arena::catch_up() {
  while (pieces_.size() <= state_.added_pieces) map_next_piece();
}

Ref Arena::allocate(std::size_t bytes) {
  Ref& free = state_.free_blocks[size_class(bytes)];
  if (free != Ref::none) {
    const Ref block = std::exchange(free, at<Ref>(free));
    if (free != Ref::none) expect(free, bytes);
    return block;
  }

  const std::size_t size = std::size_t{1} << size_class(bytes);
  if (state_.used + size > pieces_.back().size()) {
    map_next_piece();
    ++state_.added_pieces;
    state_.used = 0;
  }
  const std::uint64_t offset = std::exchange(state_.used, state_.used + size);
  return Ref{std::uint64_t{pieces_.size()} << offset_bits | offset};
}

void Arena::release(Ref block, std::size_t bytes) {
  at<Ref>(block) = std::exchange(state_.free_blocks[size_class(bytes)], block);
}

}  // namespace weft::sim
