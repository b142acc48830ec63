// A lock is a pair of counters in PE 0's copy of the variable: tickets drawn in the upper half, and tickets served in
// the lower. PEs get it in the order in which they ask.
#include <climits>

#include "mpi/rma/waiting.hpp"
#include "mpi/shmem/state.hpp"

namespace weft::shmem {
namespace {

class TicketLock {
 public:
  TicketLock(Shmem& state, long* lock) : state_(state), place_(place_of(state, "lock", lock, sizeof *lock)) {}

  void acquire() {
    const Word drawn = change(Atomic::add, one_ticket);
    if (is_free(drawn)) return;
    rma::poll_until(state_.process, [&] { return change(Atomic::fetch) % one_ticket == drawn / one_ticket; });
  }

  bool try_acquire() {
    const Word seen = change(Atomic::fetch);
    if (is_free(seen) && change(Atomic::set_if_equal, seen + one_ticket, seen) == seen) return true;
    rma::give_way(*place_.window);
    return false;
  }

  void release() {
    state_.symmetric.flush();
    const Word seen = change(Atomic::fetch);
    if (is_free(seen)) fail(MPI_ERR_RMA_SYNC, "the lock is not held");
    // The lower half must not carry into the upper.
    change(Atomic::add, (seen + 1) % one_ticket == 0 ? 1 - one_ticket : 1);
  }

 private:
  using Word = unsigned long;
  static constexpr Word one_ticket = Word{1} << sizeof(Word) * CHAR_BIT / 2;

  static bool is_free(Word word) { return word / one_ticket == word % one_ticket; }

  Word change(Atomic what, Word operand = 0, Word expected = 0) {
    Word before = 0;
    update_at(state_, place_, {what, sizeof before, &operand, &expected, &before, true}, 0);
    return before;
  }

  Shmem& state_;
  Place place_;
};

}  // namespace

void set_lock(Call call, long* lock) {
  enter(call, [&](Shmem& state) { TicketLock(state, lock).acquire(); });
}

void clear_lock(Call call, long* lock) {
  enter(call, [&](Shmem& state) { TicketLock(state, lock).release(); });
}

int test_lock(Call call, long* lock) {
  return enter(call, [&](Shmem& state) { return TicketLock(state, lock).try_acquire() ? 0 : 1; });
}

}  // namespace weft::shmem
