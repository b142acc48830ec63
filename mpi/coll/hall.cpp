#include "mpi/coll/hall.hpp"

#include <algorithm>
#include <bit>

#include "mpi/gpu/locate.hpp"
#include "mpi/record/recorder.hpp"
#include "platform/scheduling.hpp"

namespace weft {
namespace {

// Further communicators use messages until one of these is freed.
constexpr int most_open = 16;
constexpr std::int32_t refused = -1;
// Beyond this, messages between GPUs are quicker than a way through the host.
constexpr std::size_t most_bytes_beside_gpus = std::size_t{128} << 10;

// The start of a piece of shared memory.
struct Door {
  std::atomic<int> users;
  std::atomic<bool> has_gpu_user;
  std::atomic<bool> is_broken;  // two ranks disagreed on a call, so nobody knows any more which stage is in use
};

Door& door_of(const Mapping& memory) { return *reinterpret_cast<Door*>(memory.get()); }

// Rank 0 learns whether all have room, and then names the piece of memory or refuses.
template <class Provide>
Task agree(Round round, std::int32_t* piece, Provide provide) {
  if (round.rank() != 0) {
    std::int32_t own = *piece;
    round.send(Buffer::of(own), 0);
    round.receive(Buffer::of(*piece), 0);
    co_await round;
    co_return;
  }
  std::vector<std::int32_t> answers(round.size(), *piece);
  for (int rank = 1; rank < round.size(); ++rank) round.receive(Buffer::of(answers[rank]), rank);
  co_await round;
  *piece = std::ranges::min(answers) == refused ? refused : provide();
  for (int rank = 1; rank < round.size(); ++rank) round.send(Buffer::of(*piece), rank);
  co_await round;
}

}  // namespace

// It depends on the job alone, so any communicator can reuse a piece that another has left.
struct Hall::Layout {
  static constexpr std::size_t seats_start = 2 * cache_line;
  static constexpr std::size_t short_bytes = 256;
  static constexpr std::size_t short_stages = 128;
  static constexpr std::size_t long_stages = 8;
  static constexpr std::size_t wide_stages = 2;
  static_assert(short_stages + long_stages + wide_stages + 4 < calls_kept);
  // Large arrays start just past a page boundary, and a copy is several times slower if its target lies just past its
  // source within a page. So the long stages start in the middle of one.
  static constexpr std::size_t page = 4096;

  Layout(const Traits& traits, const Job& job)
      : ranks(job.ranks_here()),
        is_crowded(job.is_crowded()),
        calls_start(round_up(seats_start + ranks * sizeof(Seat), 2 * cache_line)),
        short_start(calls_start + ranks * sizeof(Calls)),
        long_start(round_up(short_start + short_stages * short_bytes, page) + page / 2) {
    // With a core each, ranks work in pieces that stay in its cache. Without, every step costs a context switch.
    const std::size_t wanted = (is_crowded ? 256 : 32) * std::size_t{1024};
    const std::size_t room = traits.most_shared - std::min(long_start, traits.most_shared);
    part_bytes = std::min(wanted, room / (long_stages + wide_stages * (ranks + 1)) / page * page);
  }

  std::size_t wide_start() const { return long_start + long_stages * part_bytes; }
  std::size_t wide_bytes() const { return (ranks + 1) * part_bytes; }
  std::size_t total() const { return wide_start() + wide_stages * wide_bytes(); }

  std::size_t ranks;
  bool is_crowded;
  std::size_t calls_start;
  std::size_t short_start;
  std::size_t long_start;
  std::size_t part_bytes;
};

bool Hall::is_possible(const Traits& traits, const Job& job) { return Layout(traits, job).part_bytes > 0; }

std::unique_ptr<Hall> Hall::open(const Round& round) {
  Comm& comm = round.comm();
  Process& process = comm.process;
  if (!process.halls) process.halls = make_ref<Halls>();
  Halls& halls = *process.halls;
  const Layout layout(process.device->traits(), process.bootstrap->job());
  const int owner = (*comm.group)[0].rank;

  const auto provide = [&] {
    const auto is_unused = [](const Mapping& memory) { return door_of(memory).users == 0; };
    const auto index = static_cast<std::int32_t>(std::ranges::find_if(halls.owned, is_unused) - halls.owned.begin());
    if (index == std::ssize(halls.owned)) halls.owned.push_back(process.device->share(owner, index, layout.total()));
    std::fill_n(halls.owned[index].get() + Layout::seats_start, comm.size() * sizeof(Seat), std::byte{});
    door_of(halls.owned[index]).is_broken = door_of(halls.owned[index]).has_gpu_user = false;
    door_of(halls.owned[index]).users = comm.size();
    return index;
  };
  // Counted during the agreement too, as other threads may be opening halls.
  std::int32_t piece = halls.open++ < most_open ? 0 : refused;
  const Task agreement = agree(round, &piece, provide);
  agreement.start();
  --halls.open;
  agreement.throw_if_failed();
  if (piece == refused) return nullptr;
  const Mapping memory = comm.rank == 0 ? halls.owned[piece] : process.device->share(owner, piece, layout.total());
  auto hall = std::make_unique<Hall>(comm, memory);
  // Ranks cannot tell where each other's buffers lie, and all must make the same choice.
  if (has_loaded_cuda(process)) door_of(memory).has_gpu_user = true;
  hall->arrive();
  hall->await_all();
  if (door_of(memory).has_gpu_user) hall->most_bytes_ = most_bytes_beside_gpus;
  return hall;
}

Hall::Hall(Comm& comm, Mapping memory)
    : process_(comm.process),
      seats_(reinterpret_cast<Seat*>(memory.get() + Layout::seats_start)),
      rank_(comm.rank),
      size_(comm.size()),
      tiles_(2 * tile_bytes * std::bit_width(static_cast<unsigned>(size_))),
      comm_(comm),
      halls_(process_.halls),
      memory_(std::move(memory)) {
  const Layout layout(process_.device->traits(), process_.bootstrap->job());
  const auto shelf = [](std::byte* start, std::size_t stage_bytes, std::size_t stages) {
    return Shelf{start, stage_bytes, std::vector<std::uint64_t>(stages)};
  };
  calls_ = reinterpret_cast<Calls*>(memory_.get() + layout.calls_start);
  is_crowded_ = layout.is_crowded;
  part_bytes_ = layout.part_bytes;
  notes_ = shelf(seats_->notes[0], note_bytes, std::size(seats_->notes));
  short_ = shelf(memory_.get() + layout.short_start, Layout::short_bytes, Layout::short_stages);
  long_ = shelf(memory_.get() + layout.long_start, part_bytes_, Layout::long_stages);
  wide_ = shelf(memory_.get() + layout.wide_start(), layout.wide_bytes(), Layout::wide_stages);
  ++halls_->open;
}

Hall::~Hall() {
  --halls_->open;
  --door_of(memory_).users;
}

std::uint64_t Hall::wait(int rank, std::uint64_t step) {
  Recorder* const recorder = process_.recorder.get();
  if (recorder == nullptr) return watch_seat(rank, step);
  recorder->before_awaiting_member();
  const std::uint64_t seen = watch_seat(rank, step);
  recorder->after_awaiting_member((*comm_.group)[rank]);
  return seen;
}

std::uint64_t Hall::watch_seat(int rank, std::uint64_t step) {
  std::uint64_t seen = 0;
  const auto has_arrived = [&] {
    seen = word_of(rank);
    return lead(seen, step) >= 0;
  };
  // Most waits are over before a poll would be, least of all one with caches that other ranks have just emptied.
  for (int looks = is_crowded_ ? 3 : 128; looks > 0; --looks) {
    if (is_crowded_) {
      const Unlocked unlocked(process_.lock);
      yield_core();
    } else {
      relax();
    }
    if (has_arrived()) return seen;
  }
  Progress& progress = process_.progress();
  for (int polls = is_crowded_ ? 32 : 1024; polls > 0; --polls) {
    if (progress.test(has_arrived)) return seen;
  }
  // From here on this rank may sleep. The request to be roused shares a word with the step, so neither misses the
  // other.
  std::atomic<std::uint64_t>& word = seats_[rank].word;
  progress.wait_until(
      [&] {
        if ((word.load(std::memory_order_relaxed) & is_awaited) == 0 && !has_arrived()) word.fetch_or(is_awaited);
        return has_arrived() || door_of(memory_).is_broken;
      },
      [&] { return Awaited{.comm = &comm_}; });
  if (!has_arrived()) fail_as_broken();
  return seen;
}

void Hall::fail_to_agree(int rank) {
  const Call theirs = calls_[rank][step_ % calls_kept];
  is_broken_ = door_of(memory_).is_broken = true;
  rouse_others();
  if (!theirs.is_same_but_for_size(call_)) fail(MPI_ERR_NOT_SAME, "rank ", rank, " is in another collective call");
  fail(theirs.bytes() > call_.bytes() ? MPI_ERR_TRUNCATE : MPI_ERR_NOT_SAME, "rank ", rank, " gave ", theirs.bytes(),
       " bytes where this rank gave ", call_.bytes());
}

void Hall::fail_as_broken() {
  is_broken_ = true;
  fail(MPI_ERR_NOT_SAME, "two ranks of this communicator disagreed on the size or order of a collective call");
}

void Hall::rouse_others() const {
  for (int rank = 0; rank < size_; ++rank) {
    if (rank != rank_) process_.device->rouse((*comm_.group)[rank].rank);
  }
}

}  // namespace weft
