#include "devices/shm/shm.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <vector>

#include "bootstrap/nodes.hpp"
#include "devices/shm/board.hpp"
#include "devices/shm/link.hpp"

namespace weft {
namespace shm {
namespace {

// Every poll looks at this many links; peers that come later knock instead.
constexpr std::size_t most_watched = 16;
// One busy link does not keep the others, or the caller, waiting for longer than this many packets take.
constexpr int packets_a_turn = 64;
// The room for each piece from share(). Only the pages that are touched take memory.
constexpr std::size_t piece_bytes = std::size_t{32} << 20;

class ShmDevice final : public Device {
 public:
  explicit ShmDevice(Bootstrap& bootstrap)
      : bootstrap_(bootstrap),
        job_(bootstrap.job()),
        space_(bootstrap.node_memory()),
        board_(job_, space_),
        seat_(seat_of(job_, job_.rank)),
        sizes_(job_.ranks_here()) {}

  const Traits& traits() const override {
    static constexpr Traits traits{.name = "shm",
                                   .max_packet = block_bytes,
                                   .eager_limit = std::size_t{64} * 1024,
                                   .latency = 0.1e-6,
                                   .bandwidth = 15e9,
                                   .most_shared = piece_bytes};
    return traits;
  }

  PairLink& connect(PeerId peer) override {
    std::unique_ptr<PairLink>& link = links_[peer.rank];
    if (!link) {
      const int theirs = seat_of(job_, peer.rank);
      const std::uint64_t high = std::max(theirs, seat_);
      const std::uint64_t pair = high * (high - 1) / 2 + std::min(theirs, seat_);
      link = std::make_unique<PairLink>(peer, theirs, seat_, board_, sizes_,
                                        space_.map(board_.end() + pair * sizes_.total(), sizes_.total()));
    }
    return *link;
  }

  bool poll(Sink& sink) override {
    int delivered = 0;
    for (PairLink* link : watched_) delivered += drain(*link, sink);
    const Board::Knocks knocks = board_.own_knocks();
    for (std::size_t word = 0; word < knocks.size(); ++word) {
      if (knocks[word].load(std::memory_order_relaxed) == 0) continue;
      for (std::uint64_t bits = knocks[word].exchange(0); bits != 0; bits &= bits - 1) {
        delivered += answer(static_cast<int>(word * 64) + std::countr_zero(bits), sink);
      }
    }
    return delivered > 0;
  }

  void sleep() override {
    board_.sleep([this] {
      return interrupted_ ||
             std::ranges::any_of(board_.own_knocks(), [](const auto& word) { return word.load() != 0; }) ||
             std::ranges::any_of(watched_, [](const PairLink* link) { return link->peek() != nullptr; }) ||
             std::ranges::any_of(links_, [](const auto& entry) { return entry.second->take_new_room(); });
    });
    interrupted_.exchange(false);
  }

  void interrupt() override {
    interrupted_ = true;
    board_.wake(seat_);
  }

  Mapping share(int owner, std::uint32_t index, std::size_t bytes) override {
    const std::uint64_t ranks = job_.ranks_here();
    const std::uint64_t after_pairs = board_.end() + ranks * (ranks - 1) / 2 * sizes_.total();
    return space_.map(after_pairs + (index * ranks + seat_of(job_, owner)) * piece_bytes, bytes);
  }

  // No link knocks with a rank's own bit.
  void rouse(int rank) override {
    const int seat = seat_of(job_, rank);
    board_.knock(seat, seat);
    board_.wake(seat);
  }

  // A pair's memory may end with its last mapping, and the peer may not have made its own yet.
  void close() override { bootstrap_.fence(); }

 private:
  static int drain(PairLink& link, Sink& sink) {
    int delivered = 0;
    for (; delivered < packets_a_turn; ++delivered) {
      const Slot* slot = link.peek();
      if (slot == nullptr) break;
      sink.deliver(link, slot->header, link.body(*slot));
      link.consume(*slot);
    }
    return delivered;
  }

  int answer(int visitor, Sink& sink) {
    if (visitor == seat_) return 1;
    PairLink& link = connect({job_.id, rank_at(job_, visitor)});
    if (!link.is_watched() && watched_.size() < most_watched) {
      watched_.push_back(&link);
      link.watch();
    }
    const int delivered = drain(link, sink);
    if (link.peek() != nullptr) board_.knock(seat_, visitor);
    return delivered;
  }

  Bootstrap& bootstrap_;
  Job job_;
  const SharedSpace& space_;
  Board board_;
  int seat_;
  Sizes sizes_;
  std::unordered_map<int, std::unique_ptr<PairLink>> links_;
  std::vector<PairLink*> watched_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace
}  // namespace shm

std::unique_ptr<Device> open_shm_device(Bootstrap& bootstrap) { return std::make_unique<shm::ShmDevice>(bootstrap); }

}  // namespace weft
