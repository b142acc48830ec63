// Atomicity, locks, and progress with no help from the target.
#include <mpi-ext.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "mpi/rma/ticket_lock.hpp"
#include "tests/job/rma/windows.hpp"

namespace weft::test {
namespace {

class RmaConcurrency : public Windows {
 protected:
  // Each fetch must see a count that no other has, also once longer accumulates cover the same word.
  template <class T>
  void count_together(MPI_Datatype type) {
    constexpr int turns = 200;
    const std::vector<T> zeros(64);
    const T one = 1;
    std::vector<T> seen(turns);
    MPI_Win_lock_all(0, win);
    for (int turn = 0; turn < turns; ++turn) {
      expect_success(MPI_Fetch_and_op(&one, &seen[turn], type, 0, at(0), MPI_SUM, win));
      if (turn > turns / 2) MPI_Accumulate(zeros.data(), 64, type, 0, at(0), 64, type, MPI_SUM, win);
      if (turn % 8 == 0) MPI_Win_flush_all(win);
    }
    MPI_Win_unlock_all(win);
    EXPECT_TRUE(std::ranges::is_sorted(seen));
    std::vector<T> all(seen.size() * ranks);
    MPI_Allgather(seen.data(), turns, type, all.data(), turns, type, team);
    std::ranges::sort(all);
    for (std::size_t index = 0; index < all.size(); ++index) EXPECT_EQ(all[index], static_cast<T>(index));
  }

  int read(int target, MPI_Aint offset) {
    int value = 0;
    MPI_Get(&value, 1, MPI_INT, target, at(target, offset), 1, MPI_INT, win);
    MPI_Win_flush(target, win);
    return value;
  }
  void write(int target, MPI_Aint offset, int value) {
    MPI_Put(&value, 1, MPI_INT, target, at(target, offset), 1, MPI_INT, win);
    MPI_Win_flush(target, win);
  }
};

TEST_P(RmaConcurrency, LongCountsAreUnique) { count_together<std::int64_t>(MPI_INT64_T); }
TEST_P(RmaConcurrency, ShortCountsAreUnique) { count_together<short>(MPI_SHORT); }
TEST_P(RmaConcurrency, FloatingCountsAreUnique) { count_together<double>(MPI_DOUBLE); }
TEST_P(RmaConcurrency, WideCountsAreUnique) { count_together<long double>(MPI_LONG_DOUBLE); }

TEST_P(RmaConcurrency, CompareAndSwapMakesAMutex) {
  const std::int64_t unowned = 0;
  const std::int64_t mine = me + 1;
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (int turn = 0; turn < 20; ++turn) {
    std::int64_t holder = mine;
    while (holder != unowned) {
      MPI_Compare_and_swap(&mine, &unowned, &holder, MPI_INT64_T, 0, at(0), win);
      MPI_Win_flush_local(0, win);
    }
    write(0, 8, read(0, 8) + 1);
    MPI_Fetch_and_op(&unowned, &holder, MPI_INT64_T, 0, at(0), MPI_REPLACE, win);
    MPI_Win_flush(0, win);
    EXPECT_EQ(holder, mine);
  }
  MPI_Win_unlock_all(win);
  MPI_Barrier(team);
  EXPECT_EQ(own<int>(8), me == 0 ? 20 * ranks : 0);
}

TEST_P(RmaConcurrency, AccumulatesOnOneWordKeepTheirOrder) {
  const std::int64_t operands[] = {6, 7, 3, 1};
  const MPI_Op ops[] = {MPI_REPLACE, MPI_PROD, MPI_SUM, MPI_BXOR};
  std::int64_t last = 0;
  MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
  for (int step = 0; step < 8; ++step) {
    MPI_Accumulate(&operands[step % 4], 1, MPI_INT64_T, right, at(right), 1, MPI_INT64_T, ops[step % 4], win);
  }
  MPI_Fetch_and_op(nullptr, &last, MPI_INT64_T, right, at(right), MPI_NO_OP, win);
  MPI_Win_unlock(right, win);
  EXPECT_EQ(last, 44);
}

TEST_P(RmaConcurrency, ShortAndLongAccumulatesKeepTheirOrder) {
  const std::vector<std::int64_t> threes(100, 3);
  std::int64_t last = 0;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, win);
  for (int step = 0; step < 3; ++step) {
    MPI_Accumulate(threes.data(), 1, MPI_INT64_T, right, at(right), 1, MPI_INT64_T, MPI_BXOR, win);
    MPI_Accumulate(threes.data(), 100, MPI_INT64_T, right, at(right), 100, MPI_INT64_T, MPI_PROD, win);
  }
  MPI_Fetch_and_op(nullptr, &last, MPI_INT64_T, right, at(right), MPI_NO_OP, win);
  MPI_Win_unlock(right, win);
  EXPECT_EQ(last, 87);
}

TEST_P(RmaConcurrency, PairsWithPaddingStayWhole) {
  struct Pair {
    short value;
    int index;
  };
  constexpr int count = 5000;
  std::vector<Pair> pairs(count);
  for (int item = 0; item < count; ++item) pairs[item] = {static_cast<short>(1 + (item + me) % ranks), me};
  MPI_Win_fence(0, win);
  MPI_Accumulate(pairs.data(), count, MPI_SHORT_INT, 0, at(0), count, MPI_SHORT_INT, MPI_MAXLOC, win);
  MPI_Win_fence(0, win);
  for (int item = 0; me == 0 && item < count; ++item) {
    const auto best = own<Pair>(item * sizeof(Pair));
    EXPECT_EQ(std::pair(int{best.value}, best.index), std::pair(ranks, ranks - 1 - item % ranks));
  }
}

// Writers keep two words equal, and no reader may see them differ.
TEST_P(RmaConcurrency, LocksExcludeWritersFromAllOthers) {
  constexpr int turns = 30;
  for (int turn = 0; turn < turns; ++turn) {
    const int target = turn % 2 * (ranks - 1);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
    write(target, 0, read(target, 0) + 1);
    write(target, 4, read(target, 4) + 1);
    MPI_Win_unlock(target, win);
    const bool locks_all = (turn + me) % 3 == 0;
    locks_all ? MPI_Win_lock_all(0, win) : MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    EXPECT_EQ(read(target, 0), read(target, 4));
    const int other = ranks - 1 - target;
    if (locks_all) {
      EXPECT_EQ(read(other, 0), read(other, 4));
    }
    locks_all ? MPI_Win_unlock_all(win) : MPI_Win_unlock(target, win);
  }
  MPI_Barrier(team);
  int total = own<int>();
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, team);
  EXPECT_EQ(total, turns * ranks);
}

TEST_P(RmaConcurrency, ARankThatPollsItsWindowLetsOthersIn) {
  if (me == 0) {
    for (int seen = 0; seen < ranks - 1;) {
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
      std::memcpy(&seen, base, sizeof seen);
      MPI_Win_unlock(0, win);
    }
  } else {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    write(0, 0, read(0, 0) + 1);
    MPI_Win_unlock(0, win);
  }
  MPI_Barrier(team);
  EXPECT_EQ(own<int>(), me == 0 ? ranks - 1 : 0);
}

// Rank 0 makes no call until the last origin has come and gone.
TEST_P(RmaConcurrency, AccessesCompleteWhileTheTargetSleeps) {
  constexpr int count = 40000;
  int is_simulated = 0;
  MPIX_Is_simulated(&is_simulated);
  if (me == 0) {
    while (std::atomic_ref(*reinterpret_cast<int*>(base)).load() < ranks - 1) {
      // The simulator does not see the sleeps of a program that has threads.
      is_simulated != 0 ? void(MPIX_Declare_computing(1e-3))
                        : std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_EQ(own<double>(count * sizeof(double)), ranks - 1);
  } else {
    const std::vector<double> ones(count, 1);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Accumulate(ones.data(), count, MPI_DOUBLE, 0, at(0, 8), count, MPI_DOUBLE, MPI_SUM, win);
    write(0, 0, read(0, 0) + 1);
    MPI_Win_unlock(0, win);
  }
}

TEST_P(RmaConcurrency, ThreadsShareAnEpoch) {
  int level = 0;
  MPI_Query_thread(&level);
  const int threads = level == MPI_THREAD_MULTIPLE ? 4 : 1;
  const auto work = [this] {
    const int one = 1;
    int before = -1;
    for (int turn = 0; turn < 100; ++turn) {
      const int earlier = before;
      MPI_Fetch_and_op(&one, &before, MPI_INT, right, at(right), MPI_SUM, win);
      turn % 2 == 0 ? MPI_Win_flush(right, win) : MPI_Win_flush_all(win);
      EXPECT_GT(before, earlier);
    }
  };
  MPI_Win_lock_all(0, win);
  std::vector<std::thread> others;
  for (int thread = 1; thread < threads; ++thread) others.emplace_back(work);
  work();
  for (std::thread& other : others) other.join();
  MPI_Win_unlock_all(win);
  MPI_Barrier(team);
  EXPECT_EQ(own<int>(), 100 * threads);
}

INSTANTIATE_TEST_SUITE_P(Kinds, RmaConcurrency, every_kind());

TEST(TicketLock, ServesInTheOrderOfAsking) {
  using enum rma::LockMode;
  // Both counts are about to wrap around.
  rma::LockWords words;
  for (auto& word : words.words) word = ~std::uint64_t{1};
  const auto leave = [&](rma::LockMode mode) { words.add(rma::LockWord::finished, rma::Ticket::leaving(mode)); };
  const rma::Ticket reader(words, shared);
  const rma::Ticket second_reader(words, shared);
  const rma::Ticket writer(words, exclusive);
  const rma::Ticket late_reader(words, shared);
  const rma::Ticket late_writer(words, exclusive);
  EXPECT_TRUE(reader.try_enter(words) && second_reader.try_enter(words));
  EXPECT_TRUE(rma::Ticket(words, passing).try_enter(words));
  for (const rma::LockMode mode : {shared, shared, passing}) {
    EXPECT_FALSE(writer.try_enter(words) || late_reader.try_enter(words));
    leave(mode);
  }
  EXPECT_TRUE(writer.try_enter(words));
  const rma::Ticket passer(words, passing);
  EXPECT_FALSE(passer.try_enter(words) || late_reader.try_enter(words));
  leave(exclusive);
  EXPECT_TRUE(passer.try_enter(words) && late_reader.try_enter(words));
  leave(shared);
  EXPECT_FALSE(late_writer.try_enter(words));
  leave(passing);
  EXPECT_TRUE(late_writer.try_enter(words));
}

using ShortLivedWindows = Job;

// The target is outside MPI when the access comes, and next polls while its window or its memory is going away.
TEST_F(ShortLivedWindows, AnAccessTakesEffectOnceThoughItsTargetHearsOfItLate) {
  for (int turn = 0; turn < 40; ++turn) {
    long word = 0;
    const long one = 1;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(&word, sizeof word, 1, MPI_INFO_NULL, comm, &window);
    if (rank == 0) {
      MPI_Win_lock(MPI_LOCK_SHARED, size - 1, 0, window);
      MPI_Accumulate(&one, 1, MPI_LONG, size - 1, 0, 1, MPI_LONG, MPI_SUM, window);
      MPI_Win_unlock(size - 1, window);
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    MPI_Win_free(&window);
    ASSERT_EQ(word, rank == size - 1 ? 1 : 0);
  }
}

TEST_F(ShortLivedWindows, ALongPutMayReachARankThatIsStillMakingTheWindow) {
  const Bytes out = pattern(400'000, rank);
  const int length = static_cast<int>(out.size());
  for (int turn = 0; turn < 30; ++turn) {
    Bytes exposed(out.size());
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(exposed.data(), length, 1, MPI_INFO_NULL, comm, &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
    MPI_Put(out.data(), length, MPI_BYTE, next, 0, length, MPI_BYTE, window);
    MPI_Win_unlock(next, window);
    MPI_Win_free(&window);
    ASSERT_TRUE(exposed == pattern(out.size(), previous));
  }
}

TEST_F(ShortLivedWindows, MemoryMayBeDetachedAsSoonAsAPutHasArrived) {
  long word = 0;
  const long one = 1;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Aint address = 0;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window);
  MPI_Win_attach(window, &word, sizeof word);
  MPI_Get_address(&word, &address);
  MPI_Bcast(&address, 1, MPI_AINT, size - 1, comm);
  const int target = size - 1;
  if (rank == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    MPI_Put(&one, 1, MPI_LONG, target, address, 1, MPI_LONG, window);
    MPI_Win_unlock(target, window);
  }
  for (long seen = 0; rank == target && seen == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    seen = word;
    MPI_Win_unlock(target, window);
  }
  MPI_Win_detach(window, &word);
  EXPECT_EQ(MPI_Win_free(&window), MPI_SUCCESS);
}

}  // namespace
}  // namespace weft::test
