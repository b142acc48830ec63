#include "mpi/rma/epochs.hpp"

#include <algorithm>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/p2p/send_receive.hpp"
#include "mpi/rma/one_sided.hpp"

namespace weft {

using namespace rma;
using Epoch = Window::Epoch;

namespace {

// Of the empty messages on the window's communicator.
constexpr int post_tag = 0;
constexpr int complete_tag = 1;

bool is_unchecked(int assertions) { return (assertions & MPI_MODE_NOCHECK) != 0; }

void require_no_epoch(const Window& window) {
  if (window.epoch <= Epoch::after_fence) return;
  fail(MPI_ERR_RMA_SYNC, "the window is already in an epoch, which ", closing_call(window), " must end first");
}

void require_epoch(const Window& window, Epoch epoch, const char* opening_call) {
  if (window.epoch != epoch) fail(MPI_ERR_RMA_SYNC, "the window is not in an epoch that ", opening_call, " began");
}

void end_epoch(Window& window, Epoch next) {
  window.epoch = next;
  ++window.epoch_number;
  window.process.one_sided->recent_targets.remove(window);
  window.throw_if_failed();
}

void allow_direct_access(Window& window, Target& target) {
  // Only the general form counts traffic.
  if (target.mapped == nullptr || window.process.recorder) return;
  target.direct_in = window.epoch_number;
  one_sided(window.process).recent_targets.add(window, target);
}

// Returns whether it had to wait.
bool await_parts(Window& window, const Target& target, Completeness completeness) {
  const std::uint64_t last = completeness == Completeness::local ? target.last_borrowing : target.parts_begun;
  if (target.has_ended_up_to(last)) return false;
  window.process.progress().wait_until([&] { return target.has_ended_up_to(last); });
  return true;
}

bool complete_all(Window& window, Completeness completeness) {
  if (window.busy.empty()) return false;
  const std::vector<Target*> targets = window.busy;  // other threads may change the list
  if (completeness == Completeness::remote) {
    for (Target* target : targets) window.route->confirm(*target);
  }
  bool has_waited = false;
  for (const Target* target : targets) has_waited = await_parts(window, *target, completeness) || has_waited;
  std::erase_if(window.busy, [](Target* target) { return !(target->is_listed = target->is_busy()); });
  return has_waited;
}

void end_flush(Window& window, Completeness completeness, bool has_waited) {
  if (window.is_on_node) return flush_on_node(window, completeness);
  if (window.has_read_itself || (!has_waited && completeness == Completeness::remote)) give_way(window);
  window.throw_if_failed();
}

void take_lock(Window& window, Target& target, LockMode mode) {
  target.lock = mode;
  window.route->lock(target);
  target.is_granted = true;
}

// What remains to wait for is among the target's parts.
void release_lock(Window& window, Target& target) {
  target.is_granted = false;
  const LockMode mode = std::exchange(target.lock, LockMode::none);
  mode == LockMode::none ? window.route->confirm(target) : window.route->unlock(target, mode);
}

void lock_within_all(Window& window, Target& target, LockMode mode) {
  window.opened.push_back(&target);
  take_lock(window, target, mode);
}

Target& locked_target(Window& window, int rank) {
  Target* const target = window.epoch == Epoch::lock ? window.known_target(rank) : nullptr;
  if (target == nullptr || !target->is_open) fail(MPI_ERR_RMA_SYNC, "rank ", rank, " is not locked by MPI_Win_lock");
  return *target;
}

std::vector<int> ranks_in(const Window& window, const Group& group) {
  std::vector<int> ranks;
  for (int member = 0; member < group.size(); ++member) {
    const std::optional<int> rank = window.comm->group->rank_of(group[member]);
    if (!rank) fail(MPI_ERR_GROUP, "rank ", member, " of the group is not in the window");
    ranks.push_back(*rank);
  }
  return ranks;
}

void await_post(Window& window, Target& target) {
  if (!target.post) return;
  window.process.progress().wait_until([&] { return !target.post || !target.post->is_pending(); });
  target.post.reset();
}

// Loads and stores on a shared window do not pass through admit().
bool is_reached_unseen(const Window& window) { return window.flavor == MPI_WIN_FLAVOR_SHARED; }

bool have_origins_completed(Window& window) {
  while (!window.completions.empty() && !window.completions.back()->is_pending()) window.completions.pop_back();
  return window.completions.empty();
}

void require_posted(const Window& window) {
  if (!window.is_posted) fail(MPI_ERR_RMA_SYNC, "the window is not in an epoch that MPI_Win_post began");
}

}  // namespace

const char* rma::closing_call(const Window& window) {
  switch (window.epoch) {
    case Epoch::fence: return "MPI_Win_fence";
    case Epoch::start: return "MPI_Win_complete";
    case Epoch::lock: return "MPI_Win_unlock";
    case Epoch::lock_all: return "MPI_Win_unlock_all";
    default: return "MPI_Win_wait";
  }
}

Target& rma::admit(Window& window, int rank) {
  if (window.epoch == Epoch::none) {
    fail(MPI_ERR_RMA_SYNC, "the window is in no epoch; begin one with MPI_Win_fence, MPI_Win_start or MPI_Win_lock");
  }
  Target& target = window.epoch == Epoch::lock ? locked_target(window, rank) : window.target(rank);
  if (window.epoch == Epoch::after_fence) {
    window.epoch = Epoch::fence;
  } else if (window.epoch == Epoch::start) {
    if (!target.is_open) fail(MPI_ERR_RMA_SYNC, "rank ", rank, " is not in the group that MPI_Win_start was given");
    await_post(window, target);
  } else if (window.epoch == Epoch::lock_all && window.locks_on_access && !target.is_granted) {
    if (target.lock == LockMode::none) lock_within_all(window, target, LockMode::passing);
    window.process.progress().wait_until([&] { return target.is_granted; });
  }
  allow_direct_access(window, target);
  return target;
}

void win_fence(int assertions, Window& window) {
  if (window.epoch != Epoch::fence) require_no_epoch(window);
  complete_all(window, Completeness::remote);
  run_collective(*window.comm, barrier);
  end_epoch(window, (assertions & MPI_MODE_NOSUCCEED) != 0 ? Epoch::none : Epoch::after_fence);
}

void win_post(const Group& origins, int assertions, Window& window) {
  if (window.is_posted) fail(MPI_ERR_RMA_SYNC, "the window is already posted, which MPI_Win_wait must end first");
  const std::vector<int> ranks = ranks_in(window, origins);
  window.is_posted = true;
  for (const int rank : ranks) {
    window.completions.emplace_back(irecv({}, rank, complete_tag, *window.comm));
    if (!is_unchecked(assertions)) send({}, rank, post_tag, *window.comm);
  }
}

void win_start(const Group& targets, int assertions, Window& window) {
  require_no_epoch(window);
  const std::vector<int> ranks = ranks_in(window, targets);
  window.epoch = Epoch::start;
  for (const int rank : ranks) {
    Target& target = window.target(rank);
    target.is_open = true;
    window.opened.push_back(&target);
    if (!is_unchecked(assertions)) target.post.reset(irecv({}, rank, post_tag, *window.comm));
    if (is_reached_unseen(window)) await_post(window, target);
  }
}

void win_complete(Window& window) {
  require_epoch(window, Epoch::start, "MPI_Win_start");
  complete_all(window, Completeness::remote);
  for (Target* target : std::exchange(window.opened, {})) {
    await_post(window, *target);
    target->is_open = false;
    send({}, target->rank, complete_tag, *window.comm);
  }
  end_epoch(window, Epoch::none);
}

void win_wait(Window& window) {
  require_posted(window);
  window.process.progress().wait_until([&] { return have_origins_completed(window); });
  window.is_posted = false;
}

bool win_test(Window& window) {
  require_posted(window);
  window.is_posted = !window.process.progress().test([&] { return have_origins_completed(window); });
  return !window.is_posted;
}

void win_lock(LockMode mode, int rank, int assertions, Window& window) {
  if (rank == MPI_PROC_NULL) return;
  Target& target = window.target(rank);
  if (window.epoch != Epoch::lock) require_no_epoch(window);
  if (target.is_open) fail(MPI_ERR_RMA_SYNC, "rank ", rank, " is already locked, which MPI_Win_unlock must end first");
  window.epoch = Epoch::lock;
  target.is_open = true;
  ++window.locks_held;
  if (!is_unchecked(assertions)) take_lock(window, target, mode);
  allow_direct_access(window, target);
}

void win_unlock(int rank, Window& window) {
  if (rank == MPI_PROC_NULL) return;
  Target& target = locked_target(window, rank);
  release_lock(window, target);
  await_parts(window, target, Completeness::remote);
  target.is_open = false;
  target.direct_in = 0;
  window.process.one_sided->recent_targets.remove(window, rank);
  if (--window.locks_held == 0) window.epoch = Epoch::none;
  end_flush(window, Completeness::remote, rank != window.rank);
}

void win_lock_all(int assertions, Window& window) {
  require_no_epoch(window);
  window.epoch = Epoch::lock_all;
  window.locks_on_access = !is_unchecked(assertions);
  if (is_unchecked(assertions)) return;
  // In the order of the ranks, so that nobody waits in a circle. Across a network, most are never needed.
  const bool takes_all = window.is_on_node || is_reached_unseen(window);
  for (int rank = takes_all ? 0 : window.rank; rank < (takes_all ? window.size : window.rank + 1); ++rank) {
    lock_within_all(window, window.target(rank), LockMode::shared);
  }
}

void win_unlock_all(Window& window) {
  require_epoch(window, Epoch::lock_all, "MPI_Win_lock_all");
  const bool has_waited = complete_all(window, Completeness::remote);
  const std::vector<Target*> locked = std::exchange(window.opened, {});
  for (Target* target : locked) release_lock(window, *target);
  for (const Target* target : locked) await_parts(window, *target, Completeness::remote);
  end_epoch(window, Epoch::none);
  end_flush(window, Completeness::remote, has_waited);
}

void rma::complete_locally(Window& window) { complete_all(window, Completeness::local); }

void rma::flush_slowly(Window& window, int rank, Completeness completeness) {
  if (rank == MPI_PROC_NULL) return;
  Target* const target = window.epoch == Epoch::lock_all ? window.known_target(rank) : &locked_target(window, rank);
  if (target != nullptr && completeness == Completeness::remote) window.route->confirm(*target);
  end_flush(window, completeness, target != nullptr && await_parts(window, *target, completeness));
}

void rma::flush_all(Window& window, Completeness completeness) {
  if (!window.is_passive()) fail(MPI_ERR_RMA_SYNC, "no rank is locked by MPI_Win_lock or MPI_Win_lock_all");
  end_flush(window, completeness, complete_all(window, completeness));
}

void win_sync(Window& window) {
  window.is_on_node ? flush_on_node(window, Completeness::local) : give_way(window);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace weft
