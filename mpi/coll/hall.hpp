// The shared memory in which the ranks of one communicator on one node meet for blocking collectives.
//
// All ranks go through the same numbered steps. In each, some write to a stage, all arrive, and those who read wait for
// the writers. A rank that arrives has finished reading the earlier steps' stages, which frees them for reuse.
// It also says which call it is in, because ranks that disagree would read the wrong stages.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "mpi/coll/cost_model.hpp"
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
  // The longest call that is to use this hall.
  std::size_t most_bytes() const { return most_bytes_; }
  // The most bytes in a part of a stage.
  std::size_t part_bytes() const { return part_bytes_; }
  // Private memory for two tiles at each level of a binary tree over the ranks.
  std::byte* tiles() { return tiles_.data(); }

  // Names the call that the next steps belong to. Ranks that wait for each other must give the same.
  WEFT_INLINE void begin(int tag, Collective collective, std::size_t bytes) {
    if (is_broken_) fail_as_broken();
    call_ = Call(tag, collective, bytes);
  }

  // The stage for the next step, if all ranks write to it. Parts that fit a seat's note have no extra one.
  WEFT_INLINE Stage stage_for_all(std::size_t bytes) {
    if (bytes <= note_bytes) return {take(notes_, step_ + 1), sizeof(Seat)};
    const Stage stage{take(wide_, step_ + 1), static_cast<std::ptrdiff_t>(round_up(bytes, cache_line))};
    // A core usually owns the lines that it has read, so two ranks swap parts each time that a stage comes round.
    // The full parts of a long stream were measured to be faster where they are.
    const bool is_swapped = size_ == 2 && bytes <= part_bytes_ / 2 && wide_.laps % 2 == 1;
    return is_swapped ? Stage{stage[1], -stage.stride} : stage;
  }
  // The same if this rank alone writes. It may then be many steps ahead of the others.
  WEFT_INLINE std::byte* stage_to_write(std::size_t bytes) { return stage_for_one(bytes, rank_, step_ + 1); }
  // What `writer` has written for the step that this rank has arrived at.
  WEFT_INLINE const std::byte* stage_to_read(std::size_t bytes, int writer) {
    return stage_for_one(bytes, writer, step_);
  }

  WEFT_INLINE void arrive() {
    calls_[rank_][++step_ % calls_kept] = call_;
    const std::uint64_t word = step_ << 32 | call_.digest();
    if ((seats_[rank_].word.exchange(word, std::memory_order_acq_rel) & is_awaited) != 0) rouse_others();
    // Even a rank that never has to wait must move its other operations along.
    if (step_ % steps_between_polls == 0) process_.progress().poll();
  }
  // Waits for a rank that may have begun the call with another size, and returns that.
  WEFT_INLINE std::size_t follow(int rank) {
    if (const std::uint64_t word = await(rank, step_); !is_in_step(word)) {
      const Call theirs = calls_[rank][step_ % calls_kept];
      if (!theirs.is_same_but_for_size(call_)) fail_to_agree(rank);
      call_ = theirs;
    }
    return call_.bytes();
  }
  WEFT_INLINE void await_all() {
    for (int rank = 0; rank < size_; ++rank) {
      if (rank == rank_ || is_in_step(await(rank, step_))) continue;
      if (calls_[rank][step_ % calls_kept] != call_) fail_to_agree(rank);
    }
    reached_by_all_ = step_;
  }

 private:
  static constexpr std::size_t note_bytes = 12;
  static constexpr std::uint64_t is_awaited = 1;
  static constexpr std::uint64_t steps_between_polls = 32;

  // More than the stages on all shelves, which is how far one rank can be ahead of another.
  static constexpr std::size_t calls_kept = 256;

  class Call {
   public:
    Call() = default;
    Call(int tag, Collective collective, std::size_t bytes)
        : bits_(std::uint64_t{bytes} << size_shift | (tag & 0xfff) << 4 | static_cast<unsigned>(collective)) {}
    bool operator==(const Call&) const = default;

    std::size_t bytes() const { return bits_ >> size_shift; }
    bool is_same_but_for_size(Call other) const { return (bits_ ^ other.bits_) << (64 - size_shift) == 0; }
    std::uint64_t digest() const { return bits_ * 0x9e3779b97f4a7c15 >> 32 & ~is_awaited; }

   private:
    static constexpr int size_shift = 16;
    std::uint64_t bits_ = 0;
  };
  using Calls = std::array<Call, calls_kept>;

  // Two ranks' seats share a cache line, so between those a flag and its data cross in one trip.
  struct Seat {
    // From the top: the low half of the last step arrived at, its call's digest, and whether a rank may sleep on it.
    std::atomic<std::uint64_t> word;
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

  WEFT_INLINE std::byte* take(Shelf& shelf, std::uint64_t step) {
    const std::size_t stage = shelf.next;
    if (stage == 0) ++shelf.laps;
    shelf.next = stage + 1 == shelf.free_at.size() ? 0 : stage + 1;
    const std::uint64_t free_at = std::exchange(shelf.free_at[stage], step + 1);
    if (step > step_ && reached_by_all_ < free_at) await_readers(free_at);
    return shelf.start + stage * shelf.stage_bytes;
  }
  WEFT_INLINE std::byte* stage_for_one(std::size_t bytes, int writer, std::uint64_t step) {
    if (bytes <= note_bytes && size_ == 2) return take(notes_, step) + writer * sizeof(Seat);
    return take(bytes <= short_.stage_bytes ? short_ : long_, step);
  }

  std::uint64_t word_of(int rank) const { return seats_[rank].word.load(std::memory_order_acquire); }
  static std::int32_t lead(std::uint64_t word, std::uint64_t step) {
    return static_cast<std::int32_t>((word >> 32) - step);
  }
  bool is_in_step(std::uint64_t word) const { return (word & ~is_awaited) == (step_ << 32 | call_.digest()); }

  // Returns the rank's word, once it has reached the step.
  WEFT_INLINE std::uint64_t await(int rank, std::uint64_t step) {
    const std::uint64_t word = word_of(rank);
    return lead(word, step) >= 0 ? word : wait(rank, step);
  }
  WEFT_INLINE void await_readers(std::uint64_t step) {
    std::uint64_t least = step_;
    for (int rank = 0; rank < size_; ++rank) {
      if (rank != rank_) least = std::min(least, step + lead(await(rank, step), step));
    }
    reached_by_all_ = least;
  }
  std::uint64_t wait(int rank, std::uint64_t step);
  std::uint64_t watch_seat(int rank, std::uint64_t step);
  [[noreturn]] void fail_to_agree(int rank);
  [[noreturn]] void fail_as_broken();
  void rouse_others() const;

  Process& process_;
  Seat* seats_;
  Calls* calls_;  // each rank's latest, by step; read only if its word has moved on or differs
  Call call_;
  int rank_;
  int size_;
  bool is_crowded_;
  bool is_broken_ = false;
  std::uint64_t step_ = 0;
  std::uint64_t reached_by_all_ = 0;
  std::size_t part_bytes_;
  std::size_t most_bytes_ = SIZE_MAX;
  Shelf notes_;
  Shelf short_;
  Shelf long_;
  Shelf wide_;
  std::vector<std::byte> tiles_;
  const Comm& comm_;  // which owns the hall
  Ref<Halls> halls_;
  Mapping memory_;
};

}  // namespace weft
