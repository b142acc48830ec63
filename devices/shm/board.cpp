#include "devices/shm/board.hpp"

#include "bootstrap/nodes.hpp"
#include "platform/environment.hpp"
#include "platform/round_up.hpp"

namespace weft::shm {

Board::Board(const Job& job, const SharedSpace& space)
    : rank_(seat_of(job, job.rank)),
      ranks_(job.ranks_here()),
      knock_bytes_(round_up((ranks_ + 7) / 8, alignof(Seat))),
      bytes_(round_up(ranks_ * (sizeof(Seat) + knock_bytes_), SharedSpace::alignment)),
      memory_(space.map(0, bytes_)),
      own_knocks_(knocks(rank_)),
      doorbells_(space),
      proof_(std::chrono::steady_clock::now().time_since_epoch().count() * 0x9e3779b97f4a7c15 + job.rank) {
  if (ranks_ > 1) ForeignMemory::admit_descendants_of(job.launcher_process);
  Seat& own = seat(rank_);
  own.proof = proof_;
  own.proof_address = reinterpret_cast<std::uintptr_t>(&proof_);
  own.process.store(process_id(), std::memory_order_release);
}

Board::Knocks Board::knocks(int rank) const {
  std::byte* start = memory_.get() + ranks_ * sizeof(Seat) + rank * knock_bytes_;
  return {reinterpret_cast<Knocks::pointer>(start), static_cast<std::size_t>(ranks_ + 63) / 64};
}

void Board::knock(int rank, int visitor) const {
  knocks(rank)[visitor / 64].fetch_or(std::uint64_t{1} << visitor % 64);
}

void Board::wake(int rank) {
  Doorbells::Word& asleep = seat(rank).asleep;
  if (asleep.load() != 0 && asleep.exchange(0) != 0) doorbells_.ring(rank, asleep);
}

std::optional<ForeignMemory> Board::reach(int rank) const {
  const Seat& theirs = seat(rank);
  ForeignMemory memory(theirs.process.load(std::memory_order_acquire));
  // From another container, the same process id names another process.
  std::uint64_t seen = 0;
  if (!memory.read(std::as_writable_bytes(std::span(&seen, 1)), theirs.proof_address) || seen != theirs.proof) {
    return std::nullopt;
  }
  return memory;
}

}  // namespace weft::shm
