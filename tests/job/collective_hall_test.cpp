// Blocking collectives on a communicator that has been used often enough to meet in shared memory, where there is any.
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <string_view>
#include <thread>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

class CollectiveHall : public Job {
 protected:
  void use_often(MPI_Comm subject) const {
    for (int turn = 0; turn < 20; ++turn) {
      int sum = turn;
      MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, subject);
      ASSERT_EQ(sum, turn * size_of(subject));
    }
  }
};

TEST_F(CollectiveHall, ASumKeepsItsBitsWhenTheHallOpens) {
  for (const int count : {1, 50, 20'000}) {
    MPI_Comm fresh = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &fresh);
    std::vector<double> terms(count);
    for (int k = 0; k < count; ++k) terms[k] = std::pow(-7.3, (rank * 5 + k) % 19);
    std::vector<double> before(count);
    std::vector<double> after(count);
    MPI_Allreduce(terms.data(), before.data(), count, MPI_DOUBLE, MPI_SUM, fresh);
    use_often(fresh);
    MPI_Allreduce(terms.data(), after.data(), count, MPI_DOUBLE, MPI_SUM, fresh);
    ASSERT_TRUE(before == after);
    MPI_Comm_free(&fresh);
  }
}

TEST_F(CollectiveHall, MoreBusyCommunicatorsThanHallsWorkAndFreedOnesAreReused) {
  std::vector<MPI_Comm> comms(20);
  for (int round = 0; round < 2; ++round) {
    for (int index = 0; index < std::ssize(comms); ++index) {
      MPI_Comm_split(comm, index % 2 * (rank % 2), (rank + index) % size, &comms[index]);
      use_often(comms[index]);
    }
    for (MPI_Comm& each : comms) {
      use_often(each);
      MPI_Comm_free(&each);
    }
  }
}

TEST_F(CollectiveHall, ARootThatRunsAheadOverwritesNothingUnread) {
  use_often(comm);
  for (const int count : {1, 30, 500}) {
    for (int turn = 0; turn < 300; ++turn) {
      std::vector<int> data(count, rank == 0 ? turn : -1);
      MPI_Bcast(data.data(), count, MPI_INT, 0, comm);
      ASSERT_TRUE(data == std::vector<int>(count, turn));
    }
  }
}

TEST_F(CollectiveHall, ThoseWhoWaitServeMessagesAndWakeForALateRank) {
  use_often(comm);
  const Bytes out = pattern(300'000, rank);
  Bytes in(out.size());
  MPI_Request receive = MPI_REQUEST_NULL;
  MPI_Irecv(in.data(), static_cast<int>(in.size()), MPI_BYTE, previous, 0, comm, &receive);
  if (rank == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  MPI_Ssend(out.data(), static_cast<int>(out.size()), MPI_BYTE, next, 0, comm);
  if (rank == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  MPI_Barrier(comm);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  EXPECT_TRUE(in == pattern(out.size(), previous));
}

// Over messages, ranks that disagree may pick different algorithms and wait for ever.
class ForcedHall : public CollectiveHall {
  void SetUp() override {
    const char* algorithm = std::getenv("WEFT_ALGORITHM");
    if (algorithm == nullptr || std::string_view(algorithm) != "on_node")
      GTEST_SKIP() << "needs WEFT_ALGORITHM=on_node";
  }
};

TEST_F(ForcedHall, ABroadcastIntoBuffersOfOtherSizesFaresAsAMessageWould) {
  use_often(comm);
  for (const auto& [sent, room] : {std::pair(8, 4), {4, 300}, {300, 8}, {600'000, 20}, {20, 600'000}}) {
    Bytes data = rank == 0 ? pattern(sent, sent) : Bytes(room);
    const int code = MPI_Bcast(data.data(), static_cast<int>(data.size()), MPI_BYTE, 0, comm);
    EXPECT_EQ(class_of(code), rank > 0 && sent > room ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    Bytes expected = pattern(sent, sent);
    expected.resize(data.size());
    ASSERT_TRUE(data == expected);
    use_often(comm);
  }
}

TEST_F(ForcedHall, RanksThatDisagreeGetAnErrorAndNoWrongResultLater) {
  const auto differing_counts = [&](MPI_Comm subject) {
    std::vector<int> terms(rank == 0 ? 1 : 40);
    return MPI_Allreduce(MPI_IN_PLACE, terms.data(), static_cast<int>(terms.size()), MPI_INT, MPI_SUM, subject);
  };
  const auto differing_calls = [&](MPI_Comm subject) {
    return rank == 0 ? MPI_Barrier(subject) : differing_counts(subject);
  };
  for (const auto& mistake : std::vector<std::function<int(MPI_Comm)>>{differing_counts, differing_calls}) {
    MPI_Comm fresh = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &fresh);
    use_often(fresh);
    EXPECT_NE(mistake(fresh), MPI_SUCCESS);
    expect_error(MPI_Barrier(fresh), MPI_ERR_NOT_SAME, "disagreed");
    MPI_Comm_free(&fresh);
  }
}

TEST_F(CollectiveHall, PairsWithPaddingAreReducedInSlices) {
  use_often(comm);
  struct Located {
    double value;
    int index;
  };
  std::vector<Located> best(20'001);
  for (int k = 0; k < std::ssize(best); ++k) best[k] = {k % size == rank ? 1.0 : 0.0, rank};
  MPI_Allreduce(MPI_IN_PLACE, best.data(), static_cast<int>(best.size()), MPI_DOUBLE_INT, MPI_MAXLOC, comm);
  for (int k = 0; k < std::ssize(best); ++k) ASSERT_TRUE(best[k].value == 1.0 && best[k].index == k % size);
}

}  // namespace
}  // namespace weft::test
