#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using Ints = std::vector<int>;

class Collective : public Job {
 protected:
  static constexpr int counts[] = {0, 1, 37, 20'000};

  // What `from` has for `to`.
  static Ints block(int from, int to, int count) {
    Ints values(count);
    std::iota(values.begin(), values.end(), from * 1'000'000 + to * 30'000);
    return values;
  }

  template <class Make>
  Ints joined(Make make) const {
    Ints all;
    for (int other = 0; other < size; ++other) std::ranges::copy(make(other), std::back_inserter(all));
    return all;
  }

  // Blocks of unlike sizes, in the reverse order of the ranks, with a gap after each.
  struct Ragged {
    template <class Count>
    Ragged(int size, Count count) : counts(size), displacements(size) {
      for (int other = size - 1; other >= 0; --other) {
        counts[other] = count(other);
        displacements[other] = total;
        total += counts[other] + 1;
      }
    }
    template <class Make>
    Ints filled(Make make) const {
      Ints all(total, -1);
      for (int other = 0; other < std::ssize(counts); ++other) {
        std::ranges::copy(make(other, counts[other]), all.begin() + displacements[other]);
      }
      return all;
    }
    Ints counts;
    Ints displacements;
    int total = 0;
  };

  std::vector<int> roots() const { return {0, size / 2, size - 1}; }
};

TEST_F(Collective, NoRankLeavesABarrierBeforeTheLastHasCome) {
  for (const int late : roots()) {
    MPI_Request barrier;
    int flag = 0;
    if (rank == late) {
      for (int left = size - 1; left > 0; --left)
        MPI_Recv(&flag, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    }
    MPI_Ibarrier(comm, &barrier);
    if (rank != late) {
      for (int tries = 0; tries < 20 && flag == 0; ++tries) MPI_Test(&barrier, &flag, MPI_STATUS_IGNORE);
      ASSERT_EQ(flag, 0);
      MPI_Send(&flag, 1, MPI_INT, late, 0, comm);
    }
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
  }
}

TEST_F(Collective, Bcast) {
  for (const int count : counts) {
    for (const int root : roots()) {
      Ints data = block(rank, 0, count);
      MPI_Bcast(data.data(), count, MPI_INT, root, comm);
      ASSERT_TRUE(data == block(root, 0, count));
    }
  }
}

TEST_F(Collective, GatherAndScatterIgnoreWhatOnlyTheRootNeeds) {
  for (const int count : counts) {
    for (const int root : roots()) {
      for (const bool in_place : {false, true}) {
        const bool is_root = rank == root;
        const Ints expected = joined([&](int other) { return block(other, 0, count); });
        Ints own = block(rank, 0, count);
        Ints all(expected.size());
        if (in_place) std::ranges::copy(own, all.begin() + std::ptrdiff_t{rank} * count);
        void* own_place = is_root && in_place ? MPI_IN_PLACE : own.data();
        void* all_place = is_root ? all.data() : nullptr;
        MPI_Datatype all_type = is_root ? MPI_INT : MPI_DATATYPE_NULL;
        ASSERT_EQ(MPI_Gather(own_place, count, MPI_INT, all_place, is_root ? count : -1, all_type, root, comm), 0);
        ASSERT_TRUE(!is_root || all == expected);
        for (int& value : all) value = -value;
        ASSERT_EQ(MPI_Scatter(all_place, is_root ? count : -1, all_type, own_place, count, MPI_INT, root, comm), 0);
        for (int& value : own) value = is_root && in_place ? value : -value;
        ASSERT_TRUE(own == block(rank, 0, count));
      }
    }
  }
}

TEST_F(Collective, GathervScattervAndAllgathervLeaveTheGapsAlone) {
  for (const int scale : {1, 9000}) {
    const Ragged ragged(size, [&](int other) { return other % 3 * scale; });
    const Ints expected = ragged.filled([](int other, int count) { return block(other, 0, count); });
    const Ints own = block(rank, 0, ragged.counts[rank]);
    const int count = ragged.counts[rank];
    Ints all(ragged.total, -1);
    MPI_Allgatherv(own.data(), count, MPI_INT, all.data(), ragged.counts.data(), ragged.displacements.data(), MPI_INT,
                   comm);
    ASSERT_TRUE(all == expected);
    for (const int root : roots()) {
      const int* its_counts = rank == root ? ragged.counts.data() : nullptr;
      all.assign(all.size(), -1);
      MPI_Gatherv(own.data(), count, MPI_INT, all.data(), its_counts, ragged.displacements.data(), MPI_INT, root, comm);
      ASSERT_TRUE(rank != root || all == expected);
      Ints back(count);
      MPI_Scatterv(all.data(), its_counts, ragged.displacements.data(), MPI_INT, back.data(), count, MPI_INT, root,
                   comm);
      ASSERT_TRUE(back == own);
    }
  }
}

TEST_F(Collective, Allgather) {
  for (const int count : counts) {
    const Ints expected = joined([&](int other) { return block(other, 0, count); });
    Ints all(expected.size());
    MPI_Allgather(block(rank, 0, count).data(), count, MPI_INT, all.data(), count, MPI_INT, comm);
    ASSERT_TRUE(all == expected);
    all = joined([&](int other) { return other == rank ? block(rank, 0, count) : Ints(count); });
    MPI_Allgather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all.data(), count, MPI_INT, comm);
    ASSERT_TRUE(all == expected);
  }
}

TEST_F(Collective, Alltoall) {
  for (const int count : counts) {
    const Ints out = joined([&](int other) { return block(rank, other, count); });
    Ints in(out.size());
    MPI_Alltoall(out.data(), count, MPI_INT, in.data(), count, MPI_INT, comm);
    ASSERT_TRUE(in == joined([&](int other) { return block(other, rank, count); }));
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in.data(), count, MPI_INT, comm);
    ASSERT_TRUE(in == out);
  }
}

TEST_F(Collective, Alltoallv) {
  const Ragged sent(size, [&](int other) { return (rank + 2 * other) % 4 * 6000; });
  const Ragged received(size, [&](int other) { return (other + 2 * rank) % 4 * 6000; });
  const Ints out = sent.filled([&](int other, int count) { return block(rank, other, count); });
  Ints in(received.total, -1);
  MPI_Alltoallv(out.data(), sent.counts.data(), sent.displacements.data(), MPI_INT, in.data(), received.counts.data(),
                received.displacements.data(), MPI_INT, comm);
  ASSERT_TRUE(in == received.filled([&](int other, int count) { return block(other, rank, count); }));
}

TEST_F(Collective, ReduceAndAllreduce) {
  for (const int count : counts) {
    const Ints own = block(rank, 0, count);
    Ints expected(count);
    for (int k = 0; k < count; ++k) expected[k] = size * (size - 1) / 2 * 1'000'000 + size * k;
    for (const bool in_place : {false, true}) {
      Ints sum = in_place ? own : Ints(count);
      MPI_Allreduce(in_place ? MPI_IN_PLACE : own.data(), sum.data(), count, MPI_INT, MPI_SUM, comm);
      ASSERT_TRUE(sum == expected);
      for (const int root : roots()) {
        sum = in_place ? own : Ints(count);
        MPI_Reduce(in_place && rank == root ? MPI_IN_PLACE : own.data(), rank == root ? sum.data() : nullptr, count,
                   MPI_INT, MPI_SUM, root, comm);
        ASSERT_TRUE(rank != root || sum == expected);
      }
    }
  }
}

TEST_F(Collective, AllreduceGivesEveryRankTheSameBits) {
  for (const int count : {3, 30'000}) {
    std::vector<double> sum(count);
    for (int k = 0; k < count; ++k) sum[k] = std::pow(-7.3, (rank * 5 + k) % 19);
    MPI_Allreduce(MPI_IN_PLACE, sum.data(), count, MPI_DOUBLE, MPI_SUM, comm);
    std::vector<double> first = sum;
    MPI_Bcast(first.data(), count, MPI_DOUBLE, 0, comm);
    ASSERT_TRUE(sum == first);
  }
}

TEST_F(Collective, LocationsBreakTiesByTheLowerIndex) {
  struct {
    double value;
    int index;
  } own[2] = {{static_cast<double>(rank - rank % 2), rank}, {1.5, size - rank}}, best[2];
  MPI_Allreduce(own, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, comm);
  EXPECT_TRUE(best[0].index == (size - 1) / 2 * 2 && best[0].value == best[0].index);
  EXPECT_TRUE(best[1].index == 1 && best[1].value == 1.5);
}

TEST_F(Collective, NonblockingAndPersistentFormsOverlapInAnyOrder) {
  int value = 0;
  int sum = 0;
  int highest = 0;
  Ints all(size);
  MPI_Request requests[3];
  MPI_Allreduce_init(&value, &sum, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
  MPI_Allreduce_init(&value, &highest, 1, MPI_INT, MPI_MAX, comm, MPI_INFO_NULL, &requests[1]);
  for (int turn = 1; turn <= 3; ++turn) {
    value = turn * rank;
    MPI_Start(&requests[rank % 2]);
    MPI_Iallgather(&value, 1, MPI_INT, all.data(), 1, MPI_INT, comm, &requests[2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Barrier(comm);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    EXPECT_EQ(sum, turn * size * (size - 1) / 2);
    EXPECT_TRUE(highest == turn * (size - 1) && all.back() == highest);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

TEST_F(Collective, BadArgumentsAreRefusedBeforeAnyMessage) {
  Ints data(size, 1);
  Ints result(size);
  EXPECT_EQ(class_of(MPI_Allgather(&data[rank], 1, MPI_INT, data.data(), 1, MPI_INT, comm)), MPI_ERR_BUFFER);
  EXPECT_EQ(class_of(MPI_Alltoall(data.data(), 1, MPI_INT, data.data(), 1, MPI_INT, comm)), MPI_ERR_BUFFER);
  EXPECT_EQ(class_of(MPI_Scatter(data.data(), 1, MPI_INT, &data[rank], 1, MPI_INT, rank, comm)), MPI_ERR_BUFFER);
  EXPECT_EQ(class_of(MPI_Exscan(data.data(), data.data(), 1, MPI_INT, MPI_SUM, comm)), MPI_ERR_BUFFER);
  EXPECT_EQ(class_of(MPI_Bcast(data.data(), 1, MPI_INT, MPI_ROOT, comm)), MPI_ERR_ROOT);
  EXPECT_EQ(class_of(MPI_Reduce_scatter(data.data(), result.data(), nullptr, MPI_INT, MPI_SUM, comm)), MPI_ERR_ARG);
  const Ints negative(size, -1);
  EXPECT_EQ(class_of(MPI_Reduce_scatter(data.data(), result.data(), negative.data(), MPI_INT, MPI_SUM, comm)),
            MPI_ERR_COUNT);
  EXPECT_EQ(MPI_Exscan(data.data(), rank == 0 ? nullptr : result.data(), 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
  EXPECT_EQ(result[0], rank);
}

TEST_F(Collective, SplitOrdersByKeyThenRankAndLeavesOutTheUndefined) {
  const auto key_of = [](int other) { return other * 7 % 5; };
  MPI_Comm part;
  MPI_Comm_split(comm, rank % 3 == 2 ? MPI_UNDEFINED : rank % 3, key_of(rank), &part);
  if (rank % 3 == 2) {
    EXPECT_EQ(part, MPI_COMM_NULL);
    return;
  }
  Ints expected;
  for (int other = rank % 3; other < size; other += 3) expected.push_back(other);
  std::ranges::stable_sort(expected, {}, key_of);
  Ints members(size_of(part));
  MPI_Allgather(&rank, 1, MPI_INT, members.data(), 1, MPI_INT, part);
  EXPECT_EQ(members, expected);
  EXPECT_EQ(members[rank_in(part)], rank);
  MPI_Comm_free(&part);
}

}  // namespace
}  // namespace weft::test
