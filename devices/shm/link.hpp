// The shared memory of one pair of ranks. Everything on the way from MPI_Send to the store is inline here.
//
// A packet's header travels in a slot of one cache line, with a short body beside it. A longer body lies elsewhere in
// the pair's memory. Each direction has a ring of slots and a ring of bodies. Besides those, the pair has a baton (one
// slot) and shuttles (blocks for bodies), which pass to whoever receives a packet in them. A core that has just read
// a line usually owns it, so a reply in the same line crosses between cores once, where a ring's line crosses twice.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "devices/adi.hpp"
#include "devices/shm/board.hpp"
#include "devices/shm/reply_timer.hpp"
#include "platform/compiler.hpp"
#include "platform/copy.hpp"
#include "platform/round_up.hpp"

namespace weft::shm {

inline constexpr std::uint32_t block_bytes = 16 * 1024;

struct alignas(cache_line) Slot {
  std::atomic<std::uint32_t> stamp;
  std::uint32_t place;  // of the body, from the start of the pair's memory; its lowest bit is `repeat_flag`
  Header header;
  std::byte body[32];
};
static_assert(sizeof(Slot) == cache_line);

// Pairs get less memory in a larger job, so that a rank's share stays about the same.
struct Sizes {
  explicit Sizes(int ranks);
  std::uint32_t body_ring_start(int side) const;
  std::uint32_t shuttles_start() const { return body_ring_start(2); }
  std::size_t total() const;

  std::uint32_t slots;      // in each ring, a power of two
  std::uint32_t body_ring;  // bytes in each ring, a power of two
  std::uint32_t shuttles;   // that each side starts with, at most 64
};

class PairLink final : public Link {
 public:
  PairLink(PeerId peer, int peer_seat, int own_seat, Board& board, const Sizes& sizes, Mapping memory);

  WEFT_INLINE std::byte* reserve(std::size_t bytes) override {
    if (holds_baton_) {
      writing_ = baton_;
    } else {
      if (slots_sent_ == slots_limit_ && !find_room(0)) return nullptr;
      writing_ = out_slots_ + (slots_sent_ & slot_mask_);
      // The receiver looks only at the next slot, so those after it can be taken ahead of need.
      prefetch_for_write(out_slots_ + ((slots_sent_ + slots_ahead) & slot_mask_));
    }
    std::byte* body = bytes <= sizeof(Slot::body) ? writing_->body : reserve_apart(static_cast<std::uint32_t>(bytes));
    writing_place_ = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(body) - base_address());
    return body;
  }

  WEFT_INLINE void commit(const Header& header) override {
    const std::uint32_t stamp = holds_baton_ ? baton_stamp(slots_sent_, side_) : ++slots_sent_;
    Slot* slot = writing_;
    sent_baton_last_ = std::exchange(holds_baton_, false);
    last_length_ = header.length;
    slot->place = writing_place_;
    slot->header = {header.context, header.source, header.tag,
                    header.length,  header.kind,   {header.spare[0], header.spare[1], header.spare[2]}};
    slot->stamp.store(stamp, std::memory_order_release);
    if (!watched_by_peer_ || peer_asleep_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
      alert_peer();
    }
  }

  WEFT_INLINE bool try_send(const Header& header, const std::byte* body) {
    const std::size_t bytes = header.length;
    std::byte* space = reserve(bytes);
    if (space == nullptr) return false;
    if (bytes < worth_comparing) {
      copy_bytes(space, body, bytes);
    } else {
      fill_block(space, body, bytes);
    }
    commit(header);
    return true;
  }

  Result send(const Header& header, Region body, Completion& /*completion*/) override {
    return try_send(header, body.data) ? Result::done : Result::retry;
  }

  bool has_remote_access() override;
  RemoteKey expose(Region region) override;
  Result get(Region to, RemoteKey from) override;
  Result put(Region from, RemoteKey to) override;

  // The next packet, or null if none comes within so many looks.
  WEFT_INLINE const Slot* await(int looks) {
    const bool expects_reply = std::exchange(sent_baton_last_, false) && last_length_ <= longest_quick_reply;
    const bool has_body = last_length_ > sizeof(Slot::body);
    if (expects_reply && looks > 0 && next_in_ring() == nullptr) {
      reply_timer_.hold_off();
      // A reply tends to be as long as its request and to come in the same shuttle, so fetch that beside the baton.
      for (std::uint32_t at = 0; has_body && at < last_length_; at += cache_line) {
        prefetch(memory_.get() + writing_place_ + at);
      }
    }
    const Slot* slot = peek();
    for (; slot == nullptr && looks > 0; --looks) {
      relax();
      slot = peek();
    }
    reply_timer_.end_wait(has_body);
    return slot;
  }

  // The next packet, or null. It stays the next until it is consumed.
  WEFT_INLINE const Slot* peek() const {
    // The ring is read first: a baton that was sent before its packet is then sure to be seen.
    const Slot* in_ring = next_in_ring();
    if (!holds_baton_ && baton_->stamp.load(std::memory_order_acquire) == baton_stamp(slots_received_, 1 - side_)) {
      return baton_;
    }
    return in_ring;
  }

  WEFT_INLINE const std::byte* body(const Slot& slot) const { return memory_.get() + (slot.place & ~repeat_flag); }

  WEFT_INLINE void consume(const Slot& slot) {
    if (slot.header.length > sizeof(Slot::body)) release_apart(slot);
    if (&slot == baton_) {
      holds_baton_ = true;
    } else if ((++slots_received_ & slot_mask_ >> 2) == 0) {
      publish_consumed();
    }
  }

  // Tells the peer that we look at this link unasked, so that it need not knock.
  void watch();
  bool is_watched() const { return in_control_.watched.load(std::memory_order_relaxed); }
  // Whether a send that found no room may find some now. Each refusal is answered once.
  bool take_new_room();

 private:
  static constexpr std::size_t worth_comparing = 8192;
  static constexpr std::uint32_t slots_ahead = 8;
  static constexpr std::uint32_t longest_quick_reply = 512;
  // The body looked like what its place held before.
  static constexpr std::uint32_t repeat_flag = 1;

  // Written by the receiver of one direction. Processors fetch lines in pairs, hence the alignment.
  struct alignas(2 * cache_line) Control {
    std::atomic<std::uint32_t> slots_consumed;
    std::atomic<std::uint32_t> bytes_consumed;
    std::atomic<bool> watched;
  };
  struct Front;

  // Orders the baton among the ring's packets, and names its sender.
  static std::uint32_t baton_stamp(std::uint32_t slots_before, int side) { return slots_before << 2 | side << 1 | 1; }
  std::uintptr_t base_address() const { return reinterpret_cast<std::uintptr_t>(memory_.get()); }
  Front& front() const;

  WEFT_INLINE const Slot* next_in_ring() const {
    const Slot* slot = in_slots_ + (slots_received_ & slot_mask_);
    return slot->stamp.load(std::memory_order_acquire) == slots_received_ + 1 ? slot : nullptr;
  }

  WEFT_INLINE std::byte* reserve_apart(std::uint32_t bytes) {
    // The lowest shuttle is the one most recently used in a conversation.
    const unsigned word = shuttles_held_[0] == 0 ? 1 : 0;
    if (std::uint64_t& held = shuttles_held_[word]; held != 0) {
      const std::size_t shuttle = word * 64 + std::countr_zero(held);
      held &= held - 1;
      return memory_.get() + shuttles_start_ + shuttle * block_bytes;
    }
    const auto padded = static_cast<std::uint32_t>(round_up(bytes, cache_line));
    if (bytes_limit_ - bytes_sent_ < padded && !find_room(padded)) return nullptr;
    std::byte* body = out_bodies_ + (bytes_sent_ & body_mask_);
    bytes_sent_ += padded;
    return body;
  }

  WEFT_INLINE void release_apart(const Slot& slot) {
    if (slot.place >= shuttles_start_) {
      const std::uint32_t shuttle = (slot.place - shuttles_start_) / block_bytes;
      peer_repeated_ = (slot.place & repeat_flag) != 0;
      shuttles_held_[shuttle / 64] |= std::uint64_t{1} << shuttle % 64;
      return;
    }
    bytes_received_ += static_cast<std::uint32_t>(round_up(slot.header.length, cache_line));
    if (bytes_received_ - bytes_published_ > body_mask_ / 8) publish_consumed();
  }

  void fill_block(std::byte* space, const std::byte* body, std::size_t bytes);
  bool find_room(std::uint32_t bytes);
  void publish_consumed();
  void alert_peer();

  Mapping memory_;
  int side_;  // 0 for the lower rank
  Slot* baton_;
  Slot* out_slots_;
  const Slot* in_slots_;
  std::byte* out_bodies_;
  Control& out_control_;
  Control& in_control_;
  const Doorbells::Word& peer_asleep_;
  std::uint32_t slot_mask_;
  std::uint32_t body_mask_;
  std::uint32_t shuttles_start_;

  bool holds_baton_;
  bool watched_by_peer_ = false;
  bool refused_ = false;
  bool peer_repeated_ = false;
  bool sent_baton_last_ = false;
  std::uint32_t last_length_ = 0;
  std::array<std::uint64_t, 2> shuttles_held_{};
  Slot* writing_ = nullptr;
  std::uint32_t writing_place_ = 0;

  // These count from the start and wrap around.
  std::uint32_t slots_sent_ = 0;
  std::uint32_t slots_limit_;
  std::uint32_t bytes_sent_ = 0;
  std::uint32_t bytes_limit_;
  std::uint32_t slots_received_ = 0;
  std::uint32_t bytes_received_ = 0;
  std::uint32_t bytes_published_ = 0;

  Board& board_;
  int own_seat_;
  int peer_seat_;
  bool tried_to_reach_ = false;
  std::optional<ForeignMemory> foreign_;
  ReplyTimer reply_timer_;
};

}  // namespace weft::shm
