#include "sim/event_queue.hpp"

#include <algorithm>
#include <stdexcept>

#include "platform/compiler.hpp"

namespace weft::sim {

void EventQueue::push(Ref event) {
  const std::size_t hole = root + state_.size;
  if (hole / page_entries == state_.pages.size()) throw std::runtime_error("too many packets are on their way at once");
  Ref& page = state_.pages[hole / page_entries];
  if (page == Ref::none) page = arena_.allocate(page_entries * sizeof(Entry));
  ++state_.size;
  const Event& added = arena_.at<Event>(event);
  lift(hole, {added.time, static_cast<std::uint64_t>(added.packet.source) << 40 | added.sequence, event});
}

// The last entry nearly always belongs near the bottom, so the hole goes all the way down before it is filled.
Ref EventQueue::pop() {
  Entry* vacant = &entry(root);
  const Ref first = vacant->event;
  const std::size_t end = root + --state_.size;
  const Entry last = entry(end);
  std::size_t hole = root;
  for (std::size_t child = first_child_of(hole); child < end; child = first_child_of(hole)) {
    Entry* const children = &entry(child);
    // The 16 grandchildren lie side by side, and one of their groups is next.
    if (child >= cached_entries && first_child_of(child) < end)
      prefetch(&entry(first_child_of(child)), 16 * sizeof(Entry));
    std::size_t least = 0;
    if (child + 4 <= end) {
      const auto left = static_cast<std::size_t>(children[1].is_before(children[0]));
      const std::size_t right = 2 + static_cast<std::size_t>(children[3].is_before(children[2]));
      least = left + (right - left) * static_cast<std::size_t>(children[right].is_before(children[left]));
    } else {
      for (std::size_t next = 1; child + next < end; ++next) {
        if (children[next].is_before(children[least])) least = next;
      }
    }
    *vacant = children[least];
    vacant = children + least;
    hole = child + least;
  }
  lift(hole, last);
  // The next two events are among these.
  for (std::size_t place = root; place < std::min(end, first_child_of(root) + 4); ++place) {
    arena_.expect(entry(place).event, sizeof(Event));
  }
  return first;
}

void EventQueue::lift(std::size_t hole, const Entry& lifted) {
  for (; hole != root && lifted.is_before(entry(parent_of(hole))); hole = parent_of(hole)) {
    entry(hole) = entry(parent_of(hole));
  }
  entry(hole) = lifted;
}

}  // namespace weft::sim
