// OpenSHMEM as a whole job. MPI runs beside it throughout, as the test program's main() starts that.
#include <shmem.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

class Shmem : public Job {
 protected:
  Shmem() { shmem_init(); }
  ~Shmem() override { shmem_finalize(); }

  template <class T>
  static T* zeros(std::size_t count) {
    return static_cast<T*>(shmem_calloc(count, sizeof(T)));
  }
};

TEST_F(Shmem, PesAreTheRanksOfTheWorld) {
  EXPECT_EQ(shmem_my_pe(), rank);
  EXPECT_EQ(shmem_n_pes(), size);
  EXPECT_FALSE(shmem_pe_accessible(size));
}

TEST_F(Shmem, VariablesAndTheHeapAreSymmetricAndOtherMemoryIsNot) {
  static int initialised = -1;
  static std::array<int, 5000> zeroed;
  int* const block = zeros<int>(1);
  for (int* place : {&initialised, &zeroed.back(), block}) shmem_int_p(place, rank + 100, next);
  shmem_barrier_all();
  for (int* place : {&initialised, &zeroed.back(), block}) {
    EXPECT_EQ(*place, previous + 100);
    EXPECT_EQ(shmem_int_g(place, next), rank + 100);
    EXPECT_EQ(shmem_ptr(place, rank), place);
  }
  const int* const mapped = static_cast<int*>(shmem_ptr(block, next));
  EXPECT_EQ(mapped != nullptr, shmem_team_n_pes(SHMEM_TEAM_SHARED) == size);
  EXPECT_TRUE(mapped == nullptr || *mapped == rank + 100);
  EXPECT_FALSE(shmem_addr_accessible(&rank, next));
}

TEST_F(Shmem, RandomBlocksStayApartAndSymmetricAsTheHeapGrowsAndShrinks) {
  std::mt19937 random(5);
  std::vector<std::pair<std::uint8_t*, std::size_t>> blocks;
  const auto mark = [](std::size_t bytes, int pe) { return pattern(std::min<std::size_t>(bytes, 300), bytes + pe); };
  for (int turn = 0; turn < 60; ++turn) {
    if (random() % 3 == 0 && !blocks.empty()) {
      std::swap(blocks[random() % blocks.size()], blocks.back());
      shmem_free(blocks.back().first);
      blocks.pop_back();
    } else {
      const std::size_t bytes = 1 + random() % (std::size_t{1} << random() % 23);
      const std::size_t alignment = std::size_t{8} << random() % 12;
      auto* const block = static_cast<std::uint8_t*>(shmem_align(alignment, bytes));
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block) % alignment, 0U);
      const Bytes tail = mark(bytes, rank);
      shmem_putmem(block + bytes - tail.size(), tail.data(), tail.size(), next);
      blocks.emplace_back(block, bytes);
    }
    shmem_barrier_all();
    for (const auto& [block, bytes] : blocks) {
      const Bytes tail = mark(bytes, previous);
      ASSERT_TRUE(std::equal(tail.begin(), tail.end(), block + bytes - tail.size()));
    }
  }
}

TEST_F(Shmem, ReallocKeepsTheContentsAndTooMuchGivesNull) {
  int* block = zeros<int>(2);
  block[1] = rank + 1;
  block = static_cast<int*>(shmem_realloc(block, 3'000'000));
  EXPECT_EQ(shmem_int_g(&block[1], next), next + 1);
  EXPECT_EQ(shmem_realloc(block, SIZE_MAX), nullptr);
  EXPECT_EQ(shmem_malloc(std::size_t{1} << 58), nullptr);
  EXPECT_EQ(shmem_malloc(0), nullptr);
  EXPECT_EQ(block[1], rank + 1);
}

TEST_F(Shmem, StridesCountElements) {
  auto* const spread = zeros<short>(9);
  const std::vector<short> out{1, 0, 2, 0, 3};
  shmem_short_iput(spread, out.data(), 4, 2, 3, next);
  shmem_barrier_all();
  EXPECT_EQ(std::vector(spread, spread + 9), (std::vector<short>{1, 0, 0, 0, 2, 0, 0, 0, 3}));
  std::vector<short> in(2);
  shmem_iget16(in.data(), spread, 1, 8, 2, previous);
  EXPECT_EQ(in, (std::vector<short>{1, 3}));
}

TEST_F(Shmem, AtomicsLoseNoUpdate) {
  auto* const wide = zeros<std::uint64_t>(2);
  static int narrow;
  int tickets = 0;
  for (int turn = 0; turn < 50; ++turn) {
    tickets += shmem_int_atomic_fetch_inc(&narrow, 0);
    shmem_uint64_atomic_add(&wide[0], std::uint64_t{1} << 33, 0);
  }
  shmem_uint64_atomic_xor(&wide[1], std::uint64_t{1} << rank, 0);
  shmem_barrier_all();
  MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_INT, MPI_SUM, comm);
  EXPECT_EQ(tickets, 50 * size * (50 * size - 1) / 2);
  EXPECT_EQ(shmem_uint64_atomic_fetch(&wide[0], 0), std::uint64_t{50} * size << 33);
  EXPECT_EQ(shmem_uint64_atomic_fetch(&wide[1], 0), (std::uint64_t{1} << size) - 1);
  auto* const real = zeros<double>(1);
  double before = -1;
  shmem_double_atomic_set(real, 2.5, next);
  shmem_double_atomic_swap_nbi(&before, real, 4.0, next);
  shmem_quiet();
  EXPECT_EQ(before, 2.5);
}

TEST_F(Shmem, ASignalComesAfterItsData) {
  const Bytes out = pattern(200'000, rank);
  auto* const in = zeros<std::uint8_t>(out.size());
  static std::uint64_t signal;
  shmem_putmem_signal(in, out.data(), out.size(), &signal, 7, SHMEM_SIGNAL_ADD, next);
  EXPECT_EQ(shmem_signal_wait_until(&signal, SHMEM_CMP_GT, 0), 7U);
  EXPECT_TRUE(Bytes(in, in + out.size()) == pattern(out.size(), previous));
}

TEST_F(Shmem, WaitsLeaveOutWhatTheStatusNames) {
  int* const flags = zeros<int>(size);
  std::vector<int> seen(size);
  for (int pe = 0; pe < size; ++pe) shmem_int_atomic_set(&flags[rank], -1, pe);
  for (int turn = 0; turn < size; ++turn) {
    ++seen.at(shmem_int_wait_until_any(flags, size, seen.data(), SHMEM_CMP_LT, 0));
  }
  EXPECT_EQ(seen, std::vector(size, 1));
  EXPECT_EQ(shmem_int_wait_until_any(flags, size, seen.data(), SHMEM_CMP_LT, 0), SIZE_MAX);
  std::vector<std::size_t> indices(size);
  EXPECT_EQ(shmem_int_test_some(flags, size, indices.data(), nullptr, SHMEM_CMP_EQ, -1), indices.size());
  EXPECT_FALSE(shmem_int_test_all(flags, size, nullptr, SHMEM_CMP_GE, 0));
}

TEST_F(Shmem, ALockExcludesAlsoWhenItsTicketsWrap) {
  static long lock = -1;
  int* const count = zeros<int>(1);
  for (int turn = 0; turn < 20; ++turn) {
    if (turn % 2 == 0 || shmem_test_lock(&lock) != 0) shmem_set_lock(&lock);
    shmem_int_p(count, shmem_int_g(count, size - 1) + 1, size - 1);
    shmem_clear_lock(&lock);
  }
  shmem_barrier_all();
  EXPECT_EQ(shmem_int_g(count, size - 1), 20 * size);
}

TEST_F(Shmem, ATeamNumbersItsContextsPesAndRunsCollectives) {
  int* const data = zeros<int>(2 + size);
  shmem_team_t row = SHMEM_TEAM_INVALID;
  shmem_team_t column = SHMEM_TEAM_INVALID;
  ASSERT_EQ(shmem_team_split_2d(SHMEM_TEAM_WORLD, 2, nullptr, 0, &row, nullptr, 0, &column), 0);
  const int height = (size - rank % 2 + 1) / 2;
  EXPECT_EQ(shmem_team_n_pes(column), height);
  EXPECT_EQ(shmem_team_translate_pe(column, height - 1, SHMEM_TEAM_WORLD), rank % 2 + 2 * (height - 1));
  shmem_ctx_t context = SHMEM_CTX_INVALID;
  ASSERT_EQ(shmem_team_create_ctx(column, 0, &context), 0);
  shmem_ctx_int_atomic_inc(context, data, 0);
  shmem_ctx_quiet(context);
  shmem_team_sync(column);
  shmem_int_broadcast(column, &data[1], data, 1, 0);
  EXPECT_EQ(data[1], height);
  shmem_int_fcollect(column, &data[2], &rank, 1);
  EXPECT_EQ(data[1 + height], rank % 2 + 2 * (height - 1));
  shmem_team_destroy(row);
  shmem_team_destroy(column);
  EXPECT_NE(shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 1, size, nullptr, 0, &row), 0);
  EXPECT_EQ(row, SHMEM_TEAM_INVALID);
}

TEST_F(Shmem, CollectivesTakeUnequalPartsStridesAndActiveSets) {
  const std::vector<int> own(rank, rank);
  int* const all = zeros<int>(std::size_t{1} * size * (size + 2));
  shmem_int_collect(SHMEM_TEAM_WORLD, all, own.data(), own.size());
  for (int pe = 1; pe < size; ++pe) EXPECT_EQ(all[pe * (pe + 1) / 2 - 1], pe);
  std::vector<int> out(size);
  std::iota(out.begin(), out.end(), 100 * rank);
  shmem_int_alltoalls(SHMEM_TEAM_WORLD, all, out.data(), 2, 1, 1);
  for (std::ptrdiff_t pe = 0; pe < size; ++pe) EXPECT_EQ(all[2 * pe], 100 * pe + rank);
  if (rank % 2 == 1) return;
  static std::array<long, SHMEM_REDUCE_SYNC_SIZE> work;
  shmem_int_max_to_all(all, &rank, 1, 0, 1, (size + 1) / 2, nullptr, work.data());
  EXPECT_EQ(all[0], (size - 1) / 2 * 2);
}

}  // namespace
}  // namespace weft::test
