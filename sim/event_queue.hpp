// Orders events by (time, source, sequence). It is a four-way heap of keys, in pages of the arena, so that ordering
// never touches the events themselves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/arena.hpp"
#include "sim/event.hpp"

namespace weft::sim {

class EventQueue {
 public:
  // All zeros is an empty queue.
  struct State {
    std::size_t size;
    std::array<Ref, 32768> pages;
  };

  EventQueue(Arena& arena, State& state) : arena_(arena), state_(state) {}

  Time next_time() const { return state_.size == 0 ? never : entry(root).time; }

  void push(Ref event);
  Ref pop();

 private:
  struct Entry {
    Time time;
    std::uint64_t origin;  // the source, then the sequence
    Ref event;

    // Without branches, which would be taken at random.
    bool is_before(const Entry& other) const {
      return time.count() < other.time.count() + static_cast<std::int64_t>(origin < other.origin);
    }
  };

  static constexpr std::size_t page_entries = 32768;
  static constexpr std::size_t cached_entries = 256;  // the top of the heap, which every pop visits
  // With the root here, the four children of an entry start at a multiple of four, and so share a page.
  static constexpr std::size_t root = 3;

  static std::size_t first_child_of(std::size_t place) { return 4 * (place - 2); }
  static std::size_t parent_of(std::size_t place) { return place / 4 + 2; }

  Entry& entry(std::size_t place) const {
    return (&arena_.at<Entry>(state_.pages[place / page_entries]))[place % page_entries];
  }
  void lift(std::size_t hole, const Entry& lifted);

  Arena& arena_;
  State& state_;
};

}  // namespace weft::sim
