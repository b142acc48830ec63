// The shared memory in which the ranks of one communicator on one node meet for blocking collectives.
//
// All ranks go through the same numbered steps. In each, some write to a stage, all arrive, and those who read wait for
// the writers. A rank that arrives has finished reading the earlier steps' stages, which frees them for reuse.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "mpi/coll/round.hpp"
#include "platform/round_up.hpp"

namespace weft {

// What a process knows of all its halls.
class Halls : public Object {
 public:
  int open = 0;
  std::vector<Mapping> owned;  // the pieces of shared memory that this rank has provided, in use or not
};

class Hall {
 public:
  // Memory with a part for each rank and, among three or more, one more behind those.
  struct Stage {
    std::byte* operator[](int part) const { return start + part * stride; }

    std::byte* start = nullptr;
    std::ptrdiff_t stride = 0;
  };

  static constexpr std::size_t tile_bytes = 4096;

  static bool is_possible(const Traits& traits, const Job& job);
  // A blocking collective. Gives nothing, on every rank, if any has too many halls open.
  static std::unique_ptr<Hall> open(const Round& round);

  Hall(Comm& comm, Mapping memory);
  Hall(const Hall&) = delete;
  Hall& operator=(const Hall&) = delete;
  ~Hall();

  int rank() const { return rank_; }
  int size() const { return size_; }
  // The most bytes in a part of a stage.
  std::size_t part_bytes() const { return part_bytes_; }
  // Private memory for two tiles at each level of a binary tree over the ranks.
  std::byte* tiles() { return tiles_.data(); }

  // The stage for the next step, if all ranks write to it. Parts that fit a seat's note have no extra one.
  WEFT_INLINE Stage stage_for_all(std::size_t bytes) {
    if (bytes <= note_bytes) return {take(notes_, true), sizeof(Seat)};
    const Stage stage{take(wide_, true), static_cast<std::ptrdiff_t>(round_up(bytes, cache_line))};
    // A core usually owns the lines that it has read, so two ranks swap parts each time that a stage comes round.
    // The full parts of a long stream were measured to be faster where they are.
    const bool is_swapped = size_ == 2 && bytes <= part_bytes_ / 2 && wide_.laps % 2 == 1;
    return is_swapped ? Stage{stage[1], -stage.stride} : stage;
  }
  // The same if one rank writes, which may then be many steps ahead of the others.
  WEFT_INLINE std::byte* stage_for_one(std::size_t bytes, int writer) {
    if (bytes <= note_bytes && size_ == 2) return take(notes_, writer == rank_) + writer * sizeof(Seat);
    return take(bytes <= short_.stage_bytes ? short_ : long_, writer == rank_);
  }

  WEFT_INLINE void arrive() {
    if ((seats_[rank_].word.exchange(++step_ << 1, std::memory_order_acq_rel) & is_awaited) != 0) rouse_others();
    // Even a rank that never has to wait must move its other operations along.
    if (step_ % steps_between_polls == 0) process_.progress().poll();
  }
  WEFT_INLINE void await(int rank) { await(rank, step_); }
  WEFT_INLINE void await_all() { await_all(step_); }

 private:
  static constexpr std::size_t note_bytes = 12;
  static constexpr std::uint64_t is_awaited = 1;
  static constexpr std::uint64_t steps_between_polls = 32;

  // Two ranks' seats share a cache line, so between those a flag and its data cross in one trip.
  struct Seat {
    std::atomic<std::uint64_t> word;  // the last step arrived at, above the bit that says a rank may sleep on it
    std::byte notes[2][note_bytes];
  };

  // Stages of one size, used in turn.
  struct Shelf {
    std::byte* start = nullptr;
    std::size_t stage_bytes = 0;
    std::vector<std::uint64_t> free_at;  // for each stage, the step by which all have read it
    std::size_t next = 0;
    std::size_t laps = 0;
  };

  struct Layout;

  WEFT_INLINE std::byte* take(Shelf& shelf, bool will_write) {
    const std::size_t stage = shelf.next;
    if (stage == 0) ++shelf.laps;
    shelf.next = stage + 1 == shelf.free_at.size() ? 0 : stage + 1;
    const std::uint64_t free_at = std::exchange(shelf.free_at[stage], step_ + 2);
    if (will_write) await_all(free_at);
    return shelf.start + stage * shelf.stage_bytes;
  }

  std::uint64_t step_of(int rank) const { return seats_[rank].word.load(std::memory_order_acquire) >> 1; }
  // Returns the step that the rank has reached.
  WEFT_INLINE std::uint64_t await(int rank, std::uint64_t step) {
    const std::uint64_t reached = step_of(rank);
    if (reached >= step) return reached;
    wait(rank, step);
    return step;
  }
  WEFT_INLINE void await_all(std::uint64_t step) {
    if (reached_by_all_ >= step) return;
    std::uint64_t least = step_;
    for (int rank = 0; rank < size_; ++rank) {
      if (rank != rank_) least = std::min(least, await(rank, step));
    }
    reached_by_all_ = least;
  }
  void wait(int rank, std::uint64_t step);
  void rouse_others() const;

  Process& process_;
  Seat* seats_;
  int rank_;
  int size_;
  bool is_crowded_;
  std::uint64_t step_ = 0;
  std::uint64_t reached_by_all_ = 0;
  std::size_t part_bytes_;
  Shelf notes_;
  Shelf short_;
  Shelf long_;
  Shelf wide_;
  std::vector<std::byte> tiles_;
  Ref<Group> group_;
  Ref<Halls> halls_;
  Mapping memory_;
};

}  // namespace weft
