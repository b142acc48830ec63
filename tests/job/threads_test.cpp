// MPI_THREAD_MULTIPLE. The test program asks for it when given --threads.
#include <chrono>
#include <thread>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

class Threads : public Job {
 protected:
  void SetUp() override {
    int level = 0;
    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE) GTEST_SKIP() << "needs --threads";
  }

  template <class Work>
  static void on_threads(int count, Work work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int index = 0; index < count; ++index) threads.emplace_back(work, index);
  }
};

TEST_F(Threads, EachThreadKeepsItsOwnConversation) {
  on_threads(4, [&](int tag) {
    for (int turn = 0; turn < 60; ++turn) {
      const int bytes = turn % 10 == 9 ? 100'000 : 16;
      Bytes in(bytes);
      MPI_Sendrecv(pattern(bytes, rank + tag + turn).data(), bytes, MPI_BYTE, next, tag, in.data(), bytes, MPI_BYTE,
                   previous, tag, comm, MPI_STATUS_IGNORE);
      ASSERT_TRUE(in == pattern(bytes, previous + tag + turn));
    }
  });
}

TEST_F(Threads, ABlockingCollectiveOutlivesItsDatatypesHandle) {
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  struct Doomed {
    MPI_Datatype type;
    MPI_Op op;
  };
  static Doomed doomed;
  doomed.type = pair;
  // The operation runs in the middle of the call, which is when another thread frees both handles.
  const auto add = [](void* in, void* inout, int* /*count*/, MPI_Datatype* /*type*/) {
    on_threads(doomed.op != MPI_OP_NULL ? 1 : 0, [](int /*index*/) {
      MPI_Type_free(&doomed.type);
      MPI_Op_free(&doomed.op);
    });
    for (const int index : {0, 2}) static_cast<int*>(inout)[index] += static_cast<int*>(in)[index];
  };
  MPI_Op_create(add, 1, &doomed.op);
  std::vector<int> sums{1, 7, 2};
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 1, pair, doomed.op, comm);
  EXPECT_EQ(sums, (std::vector{size, 7, 2 * size}));
}

TEST_F(Threads, CollectivesRunAtOnceOnDifferentCommunicators) {
  std::vector<MPI_Comm> comms(3);
  for (MPI_Comm& own : comms) MPI_Comm_dup(comm, &own);
  on_threads(3, [&](int index) {
    for (int turn = 0; turn < 40; ++turn) {
      int sum = index + turn;
      MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comms[index]);
      ASSERT_EQ(sum, size * (index + turn));
    }
    MPI_Comm_free(&comms[index]);
  });
}

TEST_F(Threads, ASleepingWaiterLetsAnotherThreadSend) {
  int in = -1;
  on_threads(3, [&](int index) {
    if (index == 0) {
      MPI_Recv(&in, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    } else if (index == 1) {
      MPI_Recv(nullptr, 0, MPI_INT, rank, 1, comm, MPI_STATUS_IGNORE);
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      MPI_Ssend(nullptr, 0, MPI_INT, rank, 1, comm);
      MPI_Ssend(&rank, 1, MPI_INT, next, 0, comm);
    }
  });
  EXPECT_EQ(in, previous);
}

TEST_F(Threads, MatchedProbesGiveEachMessageToOneThread) {
  constexpr int each = 50;
  std::vector<long> sums(3);
  on_threads(3, [&](int index) {
    for (int turn = 0; turn < each; ++turn) {
      int value = index * each + turn;
      MPI_Send(&value, 1, MPI_INT, next, 0, comm);
      MPI_Message message;
      MPI_Mprobe(previous, 0, comm, &message, MPI_STATUS_IGNORE);
      MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
      sums[index] += value;
    }
  });
  EXPECT_EQ(sums[0] + sums[1] + sums[2], 3 * each * (3 * each - 1) / 2);
}

TEST(AnyThreadLevel, InfoObjectsCanBeUsedFromSeveralThreads) {
  const auto churn = [] {
    for (int turn = 0; turn < 5000; ++turn) {
      MPI_Info info;
      MPI_Info_create(&info);
      MPI_Info_set(info, "key", "value");
      ASSERT_EQ(MPI_Info_free(&info), MPI_SUCCESS);
    }
  };
  const std::jthread other(churn);
  churn();
}

}  // namespace
}  // namespace weft::test
