// The one piece of shared memory that every rank maps. Each rank has a seat there, through which the others wake it,
// say that they have written to it, and learn how to reach its private memory. A `rank` here is the number of its seat.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"
#include "platform/compiler.hpp"
#include "platform/doorbells.hpp"
#include "platform/foreign_memory.hpp"

namespace weft::shm {

class Board {
 public:
  // One bit for each rank.
  using Knocks = std::span<std::atomic<std::uint64_t>>;

  struct alignas(2 * cache_line) Seat {
    Doorbells::Word asleep;
    std::atomic<std::int64_t> process;  // stored last, once the two below are
    std::uint64_t proof_address;
    std::uint64_t proof;
  };

  Board(const Job& job, const SharedSpace& space);

  // Where the rest of the shared space starts.
  std::uint64_t end() const { return bytes_; }

  Seat& seat(int rank) const { return reinterpret_cast<Seat*>(memory_.get())[rank]; }
  Knocks own_knocks() const { return own_knocks_; }
  // Tells `rank` to look at its link with `visitor`.
  void knock(int rank, int visitor) const;

  void wake(int rank);

  // Sleeps until woken or `ready()`, or for the longest sleep.
  template <class Ready>
  void sleep(Ready ready) {
    using namespace std::chrono_literals;
    Doorbells::Word& asleep = seat(rank_).asleep;
    asleep.store(1);
    // Senders spare themselves a fence between publishing a packet and reading `asleep`, so one that is sending just
    // now can miss the flag while we miss its packet. Looking again after a short first sleep closes that gap.
    for (const std::chrono::milliseconds limit : {1ms, longest_sleep}) {
      if (asleep.load() == 1 && !ready()) doorbells_.sleep(rank_, asleep, 1, limit);
    }
    asleep.store(0, std::memory_order_relaxed);
  }

  bool has_joined(int rank) const { return seat(rank).process.load(std::memory_order_acquire) != 0; }
  // Access to the private memory of a rank that has joined, if the system allows it.
  std::optional<ForeignMemory> reach(int rank) const;

 private:
  Knocks knocks(int rank) const;

  int rank_;
  int ranks_;
  std::size_t knock_bytes_;
  std::uint64_t bytes_;
  Mapping memory_;
  Knocks own_knocks_;
  Doorbells doorbells_;
  std::uint64_t proof_;
};

}  // namespace weft::shm
