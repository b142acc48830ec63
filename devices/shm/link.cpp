#include "devices/shm/link.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace weft::shm {
namespace {

constexpr std::uint32_t front_bytes = 8 * cache_line;

}  // namespace

Sizes::Sizes(int ranks) {
  constexpr std::uint32_t kib = 1024;
  const std::uint32_t share = std::bit_floor(4096 * kib / static_cast<std::uint32_t>(std::max(ranks - 1, 1)));
  body_ring = std::clamp(share, 32 * kib, 1024 * kib);
  shuttles = body_ring / block_bytes;
  slots = std::clamp(body_ring / kib, 32U, 512U);
}

// A body that starts near the end of its ring runs on into one more block, and so is never split.
std::uint32_t Sizes::body_ring_start(int side) const {
  return static_cast<std::uint32_t>(round_up(front_bytes + sizeof(Slot) * slots * 2, 4096)) +
         side * (body_ring + block_bytes);
}

std::size_t Sizes::total() const {
  return round_up(shuttles_start() + std::size_t{2} * shuttles * block_bytes, SharedSpace::alignment);
}

struct PairLink::Front {
  Slot baton;
  Control controls[2];
};

PairLink::Front& PairLink::front() const {
  static_assert(sizeof(Front) <= front_bytes);
  return *reinterpret_cast<Front*>(memory_.get());
}

PairLink::PairLink(PeerId peer, int peer_seat, int own_seat, Board& board, const Sizes& sizes, Mapping memory)
    : Link(peer),
      memory_(std::move(memory)),
      side_(own_seat < peer_seat ? 0 : 1),
      baton_(&front().baton),
      out_slots_(reinterpret_cast<Slot*>(memory_.get() + front_bytes) + (side_ == 0 ? 0 : sizes.slots)),
      in_slots_(reinterpret_cast<Slot*>(memory_.get() + front_bytes) + (side_ == 0 ? sizes.slots : 0)),
      out_bodies_(memory_.get() + sizes.body_ring_start(side_)),
      out_control_(front().controls[side_]),
      in_control_(front().controls[1 - side_]),
      peer_asleep_(board.seat(peer_seat).asleep),
      slot_mask_(sizes.slots - 1),
      body_mask_(sizes.body_ring - 1),
      shuttles_start_(sizes.shuttles_start()),
      holds_baton_(side_ == 0),
      slots_limit_(sizes.slots),
      bytes_limit_(sizes.body_ring),
      board_(board),
      own_seat_(own_seat),
      peer_seat_(peer_seat) {
  for (std::uint32_t shuttle = side_ * sizes.shuttles; shuttle < (side_ + 1) * sizes.shuttles; ++shuttle) {
    shuttles_held_[shuttle / 64] |= std::uint64_t{1} << shuttle % 64;
  }
}

// Lines that are left alone end up shared by both cores, which makes the next write to them dearer and takes a
// shuttle's advantage away. So a shuttle is compared only if the peer's data repeated too.
void PairLink::fill_block(std::byte* space, const std::byte* body, std::size_t bytes) {
  const std::size_t sample = bytes / 2 / cache_line * cache_line;
  const bool repeats = std::memcmp(space + sample, body + sample, cache_line) == 0;
  const bool compares = repeats && (peer_repeated_ || writing_place_ < shuttles_start_);
  (compares ? copy_changed_lines : copy_long)(space, body, bytes);
  if (repeats) writing_place_ |= repeat_flag;
}

bool PairLink::find_room(std::uint32_t bytes) {
  slots_limit_ = out_control_.slots_consumed.load(std::memory_order_acquire) + slot_mask_ + 1;
  bytes_limit_ = out_control_.bytes_consumed.load(std::memory_order_acquire) + body_mask_ + 1;
  const bool found = (holds_baton_ || slots_sent_ != slots_limit_) && bytes_limit_ - bytes_sent_ >= bytes;
  refused_ = refused_ || !found;
  return found;
}

bool PairLink::take_new_room() {
  if (!refused_) return false;
  const auto before = std::pair(slots_limit_, bytes_limit_);
  find_room(0);
  refused_ = before == std::pair(slots_limit_, bytes_limit_);
  return !refused_;
}

void PairLink::publish_consumed() {
  bytes_published_ = bytes_received_;
  in_control_.bytes_consumed.store(bytes_received_, std::memory_order_release);
  in_control_.slots_consumed.store(slots_received_, std::memory_order_release);
  board_.wake(peer_seat_);
}

void PairLink::alert_peer() {
  if (!watched_by_peer_) {
    watched_by_peer_ = out_control_.watched.load(std::memory_order_relaxed);
    board_.knock(peer_seat_, own_seat_);
  }
  board_.wake(peer_seat_);
}

void PairLink::watch() { in_control_.watched.store(true, std::memory_order_relaxed); }

bool PairLink::has_remote_access() {
  if (!tried_to_reach_ && board_.has_joined(peer_seat_)) {
    tried_to_reach_ = true;
    foreign_ = board_.reach(peer_seat_);
  }
  return foreign_.has_value();
}

RemoteKey PairLink::expose(Region region) { return {.address = reinterpret_cast<std::uintptr_t>(region.data)}; }

Result PairLink::get(Region to, RemoteKey from) {
  has_remote_access();
  return foreign_ && foreign_->read({to.data, to.size}, from.address) ? Result::done : Result::failed;
}

Result PairLink::put(Region from, RemoteKey to) {
  has_remote_access();
  return foreign_ && foreign_->write({from.data, from.size}, to.address) ? Result::done : Result::failed;
}

}  // namespace weft::shm
