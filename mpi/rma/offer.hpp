// An access that an origin asks a target on its node to do, and does itself if the target is not at hand.
//
// The two settle it in a shared word, which is even while an offer stands. Taking the offer adds two, and taking it
// back or declining adds one. An origin touches the word only then, so it stays in the target's cache.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "mpi/rma/window.hpp"
#include "mpi/rma/wire.hpp"

namespace weft::rma {

// Its thread keeps the rank's lock throughout.
class Offer {
 public:
  // How long either end watches the link for the other's next packet: about a round trip between far cores.
  static constexpr int looks = 32;

  Offer(Window& window, Target& target)
      : window_(window),
        target_(target),
        messenger_(window.process.messenger()),
        link_(*messenger_.peer(*window.comm, target.rank).near) {}
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;
  // An error must not leave the target with a buffer that the program has got back.
  ~Offer() {
    if (target_.offer == State::open) withdraw();
  }

  // Does nothing while the target has yet to see the last offer, and so is known to be away.
  WEFT_INLINE void make(const Command& command, const Piece& piece, Region source, Region result) {
    if (target_.offer != State::none && !is_back()) return;
    const std::size_t bytes = piece.segments.size_bytes() + source.size;
    std::byte* const body = link_.reserve(bytes);
    if (body == nullptr) return;
    copy_bytes(write_segments(piece, body), source.data, source.size);
    link_.commit(header_of(window_.id(), window_.rank, command, bytes, piece.segments.size()));
    target_.offer = State::open;
    target_.offer_result = result;
    is_made_ = true;
  }

  // If so the access is over. If not, the target will never do it.
  WEFT_INLINE bool is_taken() {
    if (!is_made_) return false;
    const shm::Slot* const slot = link_.await(looks);
    if (slot != nullptr && is_good_news(slot->header)) {
      on_taken(target_, link_.body(*slot), slot->header.length);
      link_.consume(*slot);
    } else if (!is_answered_soon()) {
      withdraw();
    }
    return target_.offer == State::none;
  }

  static void on_taken(Target& target, const std::byte* result, std::size_t bytes) {
    require_of_packet(target.offer == State::open && bytes == target.offer_result.size);
    copy_bytes(target.offer_result.data, result, bytes);
    target.offer = State::none;
    target.offer_number += 2;
  }

  // For the target.
  static bool take(std::atomic<std::uint32_t>& word) {
    std::uint32_t standing = word.load(std::memory_order_relaxed) & ~1U;
    return word.compare_exchange_strong(standing, standing + 2);
  }
  static void decline(std::atomic<std::uint32_t>& word) { word.fetch_or(1); }

 private:
  using State = Target::OfferState;

  static constexpr std::chrono::microseconds patience{3};

  std::atomic<std::uint32_t>& word() const { return window_.offer_word(target_.rank, window_.rank); }

  bool is_good_news(const Header& header) const {
    return kind_of(header) == PacketKind::one_sided && header.context == window_.id() &&
           command_in(header).say == Say::taken;
  }

  WEFT_NOINLINE bool is_back() {
    if (target_.offer == State::withdrawn) messenger_.poll();
    if (target_.offer == State::withdrawn) return false;
    word().store(target_.offer_number += 2);
    target_.offer = State::none;
    return true;
  }

  WEFT_NOINLINE bool is_answered_soon() {
    using Clock = std::chrono::steady_clock;
    for (const Clock::time_point deadline = Clock::now() + patience; Clock::now() < deadline;) {
      messenger_.poll();
      if (target_.offer != State::open) return true;
    }
    return false;
  }

  // If the target has just taken the offer, this waits for it to finish.
  WEFT_NOINLINE void withdraw() {
    std::uint32_t seen = target_.offer_number;
    if (word().compare_exchange_strong(seen, seen + 1) || seen % 2 == 1) target_.offer = State::withdrawn;
    while (target_.offer == State::open) {
      if (!messenger_.poll()) yield_core();
    }
  }

  Window& window_;
  Target& target_;
  Messenger& messenger_;
  shm::PairLink& link_;
  bool is_made_ = false;
};

}  // namespace weft::rma
