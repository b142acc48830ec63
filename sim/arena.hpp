// Shared memory for events and packets in flight. It starts small and doubles on demand, since Windows charges
// for every byte that is mapped. One process at a time may call it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "platform/compiler.hpp"
#include "sim/shared_arrays.hpp"

namespace weft::sim {

// Stands for a pointer, as each process maps the arena at its own addresses.
enum class Ref : std::uint64_t { none = 0 };

class Arena {
 public:
  static constexpr std::size_t max_block = std::size_t{1} << 20;

  // Takes further arrays as it grows, so nothing may be taken from `arrays` after it.
  explicit Arena(SharedArrays& arrays);

  // Maps what other processes have added. Call it at the start of each turn.
  void catch_up();
  // The pieces mapped here. The first lasts as long as the job; the others only while some rank has them mapped.
  std::size_t pieces() const { return pieces_.size(); }

  Ref allocate(std::size_t bytes);
  void release(Ref block, std::size_t bytes);

  template <class T>
  T& at(Ref block) const {
    const auto bits = static_cast<std::uint64_t>(block);
    return *reinterpret_cast<T*>(pieces_[(bits >> offset_bits) - 1].data() + bits % (std::uint64_t{1} << offset_bits));
  }

  // Starts bringing the beginning of a block into the cache.
  void expect(Ref block, std::size_t bytes) const { prefetch(&at<std::byte>(block), std::min(bytes, 16 * cache_line)); }

 private:
  static constexpr int offset_bits = 48;

  struct State {
    std::size_t added_pieces;
    std::size_t used;                 // of the last piece
    std::array<Ref, 64> free_blocks;  // a list for each power of two
  };

  void map_next_piece();

  SharedArrays& arrays_;
  State& state_;
  std::vector<std::span<std::byte>> pieces_;
};

}  // namespace weft::sim
