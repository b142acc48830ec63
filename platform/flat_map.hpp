// A map from numbers to values, in one array. A simulated rank among thousands finds its memory out of the cache at
// every turn, and a look-up here costs it one miss where a hash table of nodes costs three.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft {

template <class Value>
class FlatMap {
 public:
  std::size_t size() const { return size_; }

  // Any key but the largest. The reference lasts until another key is added.
  Value& operator[](std::uint64_t key) {
    Slot* slot = &slot_for(key);
    if (slot->key == key) return slot->value;
    if (++size_ > slots_.size() / 4 * 3) {
      for (Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (old.key != no_key) slot_for(old.key) = std::move(old);
      }
      slot = &slot_for(key);
    }
    slot->key = key;
    return slot->value;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.key != no_key) visit(slot.value);
    }
  }

 private:
  static constexpr std::uint64_t no_key = ~std::uint64_t{0};

  struct Slot {
    std::uint64_t key = no_key;
    Value value{};
  };

  Slot& slot_for(std::uint64_t key) {
    std::size_t place = (key * 0x9e3779b97f4a7c15 >> 32) * slots_.size() >> 32;
    while (slots_[place].key != key && slots_[place].key != no_key) place = (place + 1) & (slots_.size() - 1);
    return slots_[place];
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::size_t size_ = 0;
};

}  // namespace weft
