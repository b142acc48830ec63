// A value for each peer that a rank has met, in one array. A rank among thousands finds its memory out of the cache
// at every turn, and a look-up here costs it one miss where a hash table of nodes costs three.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft::sim {

template <class Value>
class PeerTable {
 public:
  // The reference lasts until another peer is added.
  Value& operator[](int peer) {
    Slot* slot = &slot_for(peer);
    if (slot->peer == peer) return slot->value;
    if (++count_ > slots_.size() / 4 * 3) {
      for (Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (old.peer != nobody) slot_for(old.peer) = std::move(old);
      }
      slot = &slot_for(peer);
    }
    slot->peer = peer;
    return slot->value;
  }

 private:
  static constexpr int nobody = -1;

  struct Slot {
    int peer = nobody;
    Value value{};
  };

  Slot& slot_for(int peer) {
    const std::uint64_t spread = static_cast<std::uint32_t>(peer) * 0x9e3779b9U;
    std::size_t place = spread * slots_.size() >> 32;
    while (slots_[place].peer != peer && slots_[place].peer != nobody) place = (place + 1) & (slots_.size() - 1);
    return slots_[place];
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::size_t count_ = 0;
};

}  // namespace weft::sim
