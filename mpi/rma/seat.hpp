// What the ranks of a window on one node share about each other, and how their accumulates stay atomic.
//
// Single words are changed by the processor's atomics, and longer data by vector loops under a lock. The two do not
// exclude each other, so the first use of a target's lock ends the use of atomics on it.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "mpi/rma/ticket_lock.hpp"
#include "mpi/rma/verb.hpp"
#include "platform/spin_lock.hpp"

namespace weft::rma {

// Processors fetch lines in pairs.
inline constexpr std::size_t line_pair = 2 * cache_line;

struct Seat {
  alignas(line_pair) LockWords lock;

  alignas(line_pair) SpinLock updating{};  // held for an accumulate, and to read or change what is attached
  std::atomic<bool> needs_lock = false;
  std::atomic<std::uint64_t> attached_version = 0;
  std::uint64_t attached_address = 0;  // of the rank's spans, in its private memory
  std::uint64_t attached_count = 0;

  alignas(line_pair) std::atomic<bool> is_in_atomic = false;  // this rank, on any target
};

// Keeps all other accumulates off a target. Without a seat only its owner accumulates, and there are none.
class Updating {
 public:
  WEFT_INLINE Updating(Seat* target, std::span<Seat> all) : target_(target) {
    if (target_ == nullptr) return;
    target_->updating.lock();
    if (!target_->needs_lock.load(std::memory_order_relaxed)) end_atomics(all);
  }
  Updating(const Updating&) = delete;
  Updating& operator=(const Updating&) = delete;
  WEFT_INLINE ~Updating() {
    if (target_ != nullptr) target_->updating.unlock();
  }

 private:
  WEFT_COLD void end_atomics(std::span<Seat> all) {
    target_->needs_lock.store(true);
    for (const Seat& seat : all) {
      while (seat.is_in_atomic.load()) yield_core();
    }
  }

  Seat* target_;
};

template <class Word>
WEFT_INLINE void perform_on_word(const Verb& verb, std::byte* at, const std::byte* source, std::byte* result) {
  const std::atomic_ref word(*reinterpret_cast<Word*>(at));
  Word operand = 0;
  Word before = 0;
  if (verb.writes()) std::memcpy(&operand, source, sizeof operand);
  if (!verb.writes()) {
    before = word.load();
  } else if (verb.action == Action::compare_and_swap) {
    std::memcpy(&before, source + sizeof before, sizeof before);
    word.compare_exchange_strong(before, operand);
  } else if (verb.what == Operator::replace) {
    before = word.exchange(operand);
  } else if (verb.what == Operator::sum && is_integer(verb.element.family)) {
    before = word.fetch_add(operand);
  } else {
    before = word.load(std::memory_order_relaxed);
    Word after = 0;
    do {
      const Word seen = before;
      verb.kernel(&seen, &operand, &after, 1);
    } while (!word.compare_exchange_weak(before, after));
  }
  if (verb.fetches()) std::memcpy(result, &before, sizeof before);
}

// Returns false if this takes the target's lock.
WEFT_INLINE bool try_processor_atomic(const Verb& verb, Seat& own, const Seat& target, std::byte* at, std::size_t bytes,
                                      const std::byte* source, std::byte* result) {
  const bool is_word = bytes == verb.element_bytes && bytes <= 8 && std::has_single_bit(bytes) &&
                       (reinterpret_cast<std::uintptr_t>(at) & (bytes - 1)) == 0;
  if (!is_word || target.needs_lock.load(std::memory_order_relaxed)) return false;
  // Sequentially consistent, as in end_atomics(): one of the two sees the other's flag.
  own.is_in_atomic.store(true);
  const bool is_allowed = !target.needs_lock.load();
  if (is_allowed) {
    switch (bytes) {
      case 8: perform_on_word<std::uint64_t>(verb, at, source, result); break;
      case 4: perform_on_word<std::uint32_t>(verb, at, source, result); break;
      case 2: perform_on_word<std::uint16_t>(verb, at, source, result); break;
      default: perform_on_word<std::uint8_t>(verb, at, source, result);
    }
  }
  own.is_in_atomic.store(false, std::memory_order_release);
  return is_allowed;
}

}  // namespace weft::rma
