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
WEFT_INLINE Word combined(const Verb& verb, Word left, Word right) {
  if constexpr (sizeof(Word) == sizeof(double)) {
    // The commonest case costs less than the call of its kernel.
    if (verb.what == Operator::sum && verb.element.format == Format::float64) {
      return std::bit_cast<Word>(std::bit_cast<double>(left) + std::bit_cast<double>(right));
    }
  }
  Word operands[] = {left, right};
  verb.kernel(&operands[0], &operands[1], &operands[0], 1);
  return operands[0];
}

// Returns what the word held.
template <class Word>
WEFT_INLINE Word change_word(const Verb& verb, std::atomic<Word>& word, const std::byte* source) {
  Word operand = 0;
  std::memcpy(&operand, source, sizeof operand);
  if (verb.what == Operator::sum && is_integer(verb.element.family)) return word.fetch_add(operand);
  Word before = 0;
  if (verb.action == Action::compare_and_swap) {
    std::memcpy(&before, source + sizeof before, sizeof before);
    word.compare_exchange_strong(before, operand);
    return before;
  }
  if (verb.what == Operator::replace) return word.exchange(operand);
  before = word.load(std::memory_order_relaxed);
  while (!word.compare_exchange_weak(before, combined(verb, before, operand))) {
  }
  return before;
}

struct WordAccess {
  Seat& own;
  const Seat& target;
  std::byte* address;
  const std::byte* source;
  std::byte* result;
};

// Both return false if this takes the target's lock.
template <class Word>
WEFT_INLINE bool try_on_word(const Verb& verb, const WordAccess& access) {
  if (reinterpret_cast<std::uintptr_t>(access.address) % sizeof(Word) != 0) return false;
  auto& word = *reinterpret_cast<std::atomic<Word>*>(access.address);
  Word before = 0;
  if (verb.writes()) {
    // Sequentially consistent, as in end_atomics(): one of the two sees the other's flag.
    access.own.is_in_atomic.store(true);
    const bool is_allowed = !access.target.needs_lock.load();
    if (is_allowed) before = change_word(verb, word, access.source);
    access.own.is_in_atomic.store(false, std::memory_order_release);
    if (!is_allowed) return false;
  } else {
    // Whoever might be half way through the word has set the flag first.
    before = word.load();
    if (access.target.needs_lock.load()) return false;
  }
  if (verb.fetches()) std::memcpy(access.result, &before, sizeof before);
  return true;
}

WEFT_INLINE bool try_processor_atomic(const Verb& verb, const WordAccess& access, std::size_t bytes) {
  if (bytes != verb.element_bytes || access.target.needs_lock.load(std::memory_order_relaxed)) return false;
  if (bytes == 8) return try_on_word<std::uint64_t>(verb, access);
  if (bytes == 4) return try_on_word<std::uint32_t>(verb, access);
  if (bytes == 2) return try_on_word<std::uint16_t>(verb, access);
  return bytes == 1 && try_on_word<std::uint8_t>(verb, access);
}

}  // namespace weft::rma
