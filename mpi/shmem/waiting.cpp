// Waiting for, and testing, variables that other PEs change.
#include "mpi/rma/waiting.hpp"

#include "mpi/rma/epochs.hpp"
#include "mpi/shmem/state.hpp"

namespace weft::shmem {
namespace {

bool satisfies(int order, int comparison) {
  switch (comparison) {
    case SHMEM_CMP_EQ: return order == 0;
    case SHMEM_CMP_NE: return order != 0;
    case SHMEM_CMP_GT: return order > 0;
    case SHMEM_CMP_GE: return order >= 0;
    case SHMEM_CMP_LT: return order < 0;
    default: return order <= 0;
  }
}

class Watcher {
 public:
  Watcher(Shmem& state, Wanted wanted, const Watch& watch, std::size_t* indices)
      : state_(state), wanted_(wanted), watch_(watch), indices_(indices) {
    if (watch.comparison < SHMEM_CMP_EQ || watch.comparison > SHMEM_CMP_LE) {
      fail(MPI_ERR_ARG, "cmp is ", watch.comparison, ", which is not one of the SHMEM_CMP_ constants");
    }
    if (watch.count == 0) return;
    window_ = place_of(state, "ivar", watch.variables, bytes_in(watch.count, watch.element_bytes)).window;
    not_null(static_cast<const char*>(watch.values), "cmp_values");
    if (wanted == Wanted::some) not_null(indices, "indices");
  }

  std::size_t wait() {
    if (!look()) rma::wait_for_change(*window_, [this] { return is_over_ || look(); });
    return answer_;
  }

  std::size_t test() {
    if (look()) return answer_;
    // The program will ask again in a loop.
    rma::give_way(*window_);
    look();
    return answer_;
  }

 private:
  bool look() {
    std::size_t watched = 0;
    std::size_t found = 0;
    // Starting after the last answer gives every variable its turn.
    const std::size_t first = wanted_ == Wanted::any && state_.next_to_watch < watch_.count ? state_.next_to_watch : 0;
    for (std::size_t step = 0; step < watch_.count; ++step) {
      const std::size_t index = first + step - (first + step >= watch_.count ? watch_.count : 0);
      if (watch_.is_left_out != nullptr && watch_.is_left_out[index] != 0) continue;
      ++watched;
      if (!satisfies(watch_.compare(watch_, index), watch_.comparison)) continue;
      if (wanted_ == Wanted::any) {
        state_.next_to_watch = index + 1;
        return conclude(index, true);
      }
      if (wanted_ == Wanted::some) indices_[found] = index;
      ++found;
    }
    if (wanted_ == Wanted::all) return conclude(found == watched ? 1 : 0, found == watched);
    return conclude(wanted_ == Wanted::any ? SIZE_MAX : found, found > 0 || watched == 0);
  }

  bool conclude(std::size_t answer, bool is_over) {
    answer_ = answer;
    return is_over_ = is_over;
  }

  Shmem& state_;
  Wanted wanted_;
  const Watch& watch_;
  std::size_t* indices_;
  Window* window_ = nullptr;
  std::size_t answer_ = 0;
  bool is_over_ = false;
};

std::uint64_t load(const std::uint64_t* signal) {
  return std::atomic_ref(*const_cast<std::uint64_t*>(signal)).load(std::memory_order_acquire);
}

}  // namespace

std::size_t wait_until(Call call, Wanted wanted, const Watch& watch, std::size_t* indices) {
  return enter(call, [&](Shmem& state) { return Watcher(state, wanted, watch, indices).wait(); });
}

std::size_t test(Call call, Wanted wanted, const Watch& watch, std::size_t* indices) {
  return enter(call, [&](Shmem& state) { return Watcher(state, wanted, watch, indices).test(); });
}

// The signal may change again, and the answer must be a value that satisfied the comparison.
std::uint64_t signal_wait_until(Call call, const std::uint64_t* signal, int comparison, std::uint64_t value) {
  for (;;) {
    wait_until(call, Wanted::all, watch(signal, 1, nullptr, comparison, value));
    const std::uint64_t seen = load(signal);
    if (satisfies(seen < value ? -1 : static_cast<int>(seen > value), comparison)) return seen;
  }
}

std::uint64_t signal_fetch(Call call, const std::uint64_t* signal) {
  return enter(call, [&](const Shmem& state) {
    win_sync(*place_of(state, "sig_addr", signal, sizeof *signal).window);
    return load(signal);
  });
}

}  // namespace weft::shmem
