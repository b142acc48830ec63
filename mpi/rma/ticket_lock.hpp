// A fair lock with shared and exclusive holders, in two words that need only fetch-and-add and compare-and-swap.
//
// `requested` counts all who have asked and `finished` all who have left: readers in the upper half, writers in the
// lower. A writer enters when all who asked before it have left, and a reader when all such writers have.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace weft::rma {

// A passing reader waits only for a writer that is inside. It is for one who holds other locks, and takes them in no
// order: to wait its turn behind a writer could close a circle.
enum class LockMode : std::uint8_t { none, shared, exclusive, passing };

enum class LockWord : std::uint8_t { requested, finished };

// Each operation returns what its word held.
struct LockWords {
  std::uint64_t read(LockWord word) { return at(word).load(); }
  std::uint64_t add(LockWord word, std::uint64_t addend) { return at(word).fetch_add(addend); }
  std::uint64_t compare_and_swap(LockWord word, std::uint64_t expected, std::uint64_t desired) {
    // A waiter that only reads leaves the cache line to the others.
    std::uint64_t before = read(word);
    if (before == expected) at(word).compare_exchange_strong(before, desired);
    return before;
  }
  std::atomic<std::uint64_t>& at(LockWord word) { return words[static_cast<int>(word)]; }

  std::array<std::atomic<std::uint64_t>, 2> words{};
};

class Ticket {
 public:
  // Joins the queue.
  template <class Words>
  Ticket(Words& words, LockMode mode)
      : mode_(mode),
        before_(mode == LockMode::passing
                    ? words.add(LockWord::finished, 0 - reader)
                    : words.add(LockWord::requested, mode == LockMode::shared ? reader : writer)) {}

  template <class Words>
  bool try_enter(Words& words) const {
    using enum LockWord;
    switch (mode_) {
      case LockMode::exclusive: return words.compare_and_swap(finished, before_, before_ | writer_inside) == before_;
      case LockMode::shared: return (words.read(finished) - before_) % reader == 0;
      default: return (before_ & writer_inside) == 0 || (words.read(finished) & writer_inside) == 0;
    }
  }

  // What a holder adds to `finished` as it leaves.
  static constexpr std::uint64_t leaving(LockMode mode) {
    return mode == LockMode::exclusive ? writer - writer_inside : reader;
  }

 private:
  static constexpr std::uint64_t writer_inside = 1;
  static constexpr std::uint64_t writer = 2;
  static constexpr std::uint64_t reader = std::uint64_t{1} << 32;

  LockMode mode_;
  std::uint64_t before_;
};

}  // namespace weft::rma
