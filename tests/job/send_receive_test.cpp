#include <algorithm>
#include <array>
#include <numeric>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using SendReceive = Job;
using NonblockingSend = int (*)(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);

// On both sides of every size at which a device or the protocol changes its ways.
constexpr std::array sizes{0, 1, 3, 8, 31, 32, 33, 180, 181, 4095, 4096, 4097, 16384, 16385, 65536, 65537, 300'001};

TEST_F(SendReceive, EverySizeArrivesWholeWhetherOrNotItsReceiveCameFirst) {
  for (const NonblockingSend send : {MPI_Isend, MPI_Issend}) {
    for (const int bytes : sizes) {
      for (const bool probe_first : {false, true}) {
        const Bytes out = pattern(bytes, rank + bytes);
        Bytes in(bytes + 1, 0xee);
        MPI_Request requests[2];
        MPI_Status statuses[2];
        if (!probe_first) MPI_Irecv(in.data(), bytes + 1, MPI_BYTE, previous, 5, comm, &requests[0]);
        MPI_Barrier(comm);
        send(out.data(), bytes, MPI_BYTE, next, 5, comm, &requests[1]);
        if (probe_first) {
          MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &statuses[0]);
          ASSERT_EQ(count_in(statuses[0], MPI_BYTE), bytes);
          MPI_Irecv(in.data(), bytes + 1, MPI_BYTE, previous, 5, comm, &requests[0]);
        }
        ASSERT_EQ(MPI_Waitall(2, requests, statuses), MPI_SUCCESS);
        EXPECT_EQ(statuses[0].MPI_SOURCE, previous);
        EXPECT_EQ(statuses[0].MPI_TAG, 5);
        EXPECT_EQ(count_in(statuses[0], MPI_BYTE), bytes);
        EXPECT_EQ(in.back(), 0xee);
        in.pop_back();
        EXPECT_TRUE(in == pattern(bytes, previous + bytes)) << bytes << " bytes";
      }
    }
  }
}

// Enough of them that every way of moving a long message gets its trial.
TEST_F(SendReceive, LongMessagesThatChangeLittleOrWhollyArriveRight) {
  if (rank > 1 || size < 2) return;
  for (const int bytes : {70'001, 1'100'000}) {
    Bytes expected = pattern(bytes, 1);
    Bytes in(bytes);
    for (int turn = 0; turn < 24; ++turn) {
      if (turn % 8 == 7) expected = pattern(bytes, turn);
      for (int at = turn; at < bytes; at += 5000 + 997 * turn) ++expected[at];
      if (rank == turn % 2) {
        MPI_Send(expected.data(), bytes, MPI_BYTE, 1 - rank, 0, comm);
      } else {
        MPI_Recv(in.data(), bytes, MPI_BYTE, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
        ASSERT_TRUE(in == expected) << bytes << " bytes, turn " << turn;
      }
    }
  }
}

TEST_F(SendReceive, AMessageLargerThanTheCacheArrivesAtAnOddAddress) {
  if (rank > 1 || size < 2) return;
  constexpr int bytes = 13'000'003;
  const Bytes expected = pattern(bytes, 9);
  if (rank == 0) {
    MPI_Send(expected.data(), bytes, MPI_BYTE, 1, 0, comm);
    return;
  }
  Bytes in(bytes + 5);
  MPI_Recv(in.data() + 5, bytes, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), in.begin() + 5));
}

TEST_F(SendReceive, PairTypesLeaveTheirPaddingAlone) {
  struct Pair {
    short value;
    short padding;
    int index;
  };
  for (const int count : {1, 3, 5000, 40'000}) {
    std::vector<Pair> out(count);
    std::vector<Pair> in(count, {0, 77, 0});
    for (int k = 0; k < count; ++k) out[k] = {static_cast<short>(k), 11, rank + k};
    MPI_Status status;
    MPI_Sendrecv(out.data(), count, MPI_SHORT_INT, next, 0, in.data(), count, MPI_SHORT_INT, previous, 0, comm,
                 &status);
    EXPECT_EQ(count_in(status, MPI_BYTE), 6 * count);
    for (int k = 0; k < count; ++k) {
      ASSERT_TRUE(in[k].value == static_cast<short>(k) && in[k].padding == 77 && in[k].index == previous + k) << k;
    }
  }
}

TEST_F(SendReceive, ASynchronousSendWaitsForItsReceive) {
  int value = rank;
  int flag = 1;
  MPI_Request request;
  MPI_Issend(&value, 1, MPI_INT, next, 0, comm, &request);
  MPI_Probe(previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  EXPECT_EQ(flag, 0);
  MPI_Barrier(comm);
  int in = -1;
  MPI_Recv(&in, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(in, previous);
}

TEST_F(SendReceive, ReadyAndSynchronousSendsReachAPostedReceive) {
  for (const auto send : {MPI_Rsend, MPI_Ssend}) {
    int in = -1;
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_INT, previous, 0, comm, &request);
    MPI_Barrier(comm);
    send(&rank, 1, MPI_INT, next, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(in, previous);
  }
}

TEST_F(SendReceive, ABufferedSendReturnsBeforeItsReceiveAndRefusesWhatDoesNotFit) {
  constexpr int bytes = 200'000;
  Bytes space(bytes + MPI_BSEND_OVERHEAD);
  Bytes out = pattern(bytes, rank);
  EXPECT_EQ(class_of(MPI_Bsend(out.data(), 1, MPI_BYTE, next, 0, comm)), MPI_ERR_BUFFER);
  MPI_Buffer_attach(space.data(), static_cast<int>(space.size()));
  EXPECT_EQ(MPI_Bsend(out.data(), bytes, MPI_BYTE, next, 0, comm), MPI_SUCCESS);
  EXPECT_EQ(class_of(MPI_Bsend(out.data(), bytes, MPI_BYTE, next, 0, comm)), MPI_ERR_BUFFER);
  MPI_Barrier(comm);
  MPI_Recv(out.data(), bytes, MPI_BYTE, previous, 0, comm, MPI_STATUS_IGNORE);
  EXPECT_TRUE(out == pattern(bytes, previous));
  void* address = nullptr;
  int detached = 0;
  MPI_Buffer_detach(static_cast<void*>(&address), &detached);
  EXPECT_EQ(address, space.data());
  EXPECT_EQ(detached, static_cast<int>(space.size()));
}

TEST_F(SendReceive, ReplaceSwapsInPlace) {
  for (const int bytes : {8, 200'000}) {
    Bytes data = pattern(bytes, rank);
    MPI_Sendrecv_replace(data.data(), bytes, MPI_BYTE, next, 1, previous, 1, comm, MPI_STATUS_IGNORE);
    EXPECT_TRUE(data == pattern(bytes, previous));
  }
}

TEST_F(SendReceive, ATruncatedMessageIsDrainedAndItsSenderReleased) {
  for (const int bytes : {16, 40'000, 300'000}) {
    const Bytes out = pattern(bytes, rank);
    Bytes in(bytes, 0xee);
    MPI_Request request;
    MPI_Status status;
    MPI_Isend(out.data(), bytes, MPI_BYTE, next, 0, comm, &request);
    EXPECT_EQ(class_of(MPI_Recv(in.data(), bytes / 2, MPI_BYTE, previous, 0, comm, &status)), MPI_ERR_TRUNCATE);
    EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    EXPECT_EQ(status.MPI_SOURCE, previous);
    Bytes expected = pattern(bytes / 2, previous);
    expected.resize(bytes, 0xee);
    EXPECT_TRUE(in == expected);
  }
}

TEST_F(SendReceive, NobodySendsAnEmptyMessageAndTakesAny) {
  int value = 4;
  MPI_Status status;
  EXPECT_EQ(MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm), MPI_SUCCESS);
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, comm, &status);
  EXPECT_EQ(value, 4);
  EXPECT_EQ(status.MPI_SOURCE, MPI_PROC_NULL);
  EXPECT_EQ(status.MPI_TAG, MPI_ANY_TAG);
  EXPECT_EQ(count_in(status, MPI_INT), 0);
  int flag = 0;
  MPI_Iprobe(MPI_PROC_NULL, 0, comm, &flag, &status);
  EXPECT_EQ(flag, 1);
}

TEST_F(SendReceive, ReceivesMatchInTheOrderOfPostingAcrossWildcards) {
  constexpr int decoys = 50;
  std::vector<int> in(decoys + 4, -1);
  std::vector<MPI_Request> requests(in.size());
  for (int k = 0; k < decoys; ++k) MPI_Irecv(&in[k], 1, MPI_INT, previous, 100 + k, comm, &requests[k]);
  const int patterns[4][2] = {
      {MPI_ANY_SOURCE, 7}, {previous, 7}, {previous, MPI_ANY_TAG}, {MPI_ANY_SOURCE, MPI_ANY_TAG}};
  for (int k = 0; k < 4; ++k) {
    MPI_Irecv(&in[decoys + k], 1, MPI_INT, patterns[k][0], patterns[k][1], comm, &requests[decoys + k]);
  }
  MPI_Barrier(comm);
  for (int k = decoys; k < decoys + 4; ++k) MPI_Send(&k, 1, MPI_INT, next, 7, comm);
  for (int k = decoys - 1; k >= 0; --k) MPI_Send(&k, 1, MPI_INT, next, 100 + k, comm);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  std::vector<int> expected(in.size());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(in, expected);
}

TEST_F(SendReceive, CommunicatorsKeepTheirMessagesApart) {
  MPI_Comm other;
  MPI_Comm_dup(comm, &other);
  const int first = 1;
  const int second = 2;
  int in = 0;
  MPI_Send(&first, 1, MPI_INT, next, 0, other);
  MPI_Send(&second, 1, MPI_INT, next, 0, comm);
  MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
  EXPECT_EQ(in, second);
  MPI_Request request;
  MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, other, &request);
  MPI_Comm_free(&other);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(in, first);
}

TEST_F(SendReceive, APartOfAnItemHasNoCount) {
  const Bytes out(6);
  Bytes in(8);
  MPI_Status status;
  MPI_Sendrecv(out.data(), 6, MPI_BYTE, next, 0, in.data(), 8, MPI_BYTE, previous, 0, comm, &status);
  EXPECT_EQ(count_in(status, MPI_INT), MPI_UNDEFINED);
  EXPECT_EQ(count_in(status, MPI_SHORT), 3);
}

}  // namespace
}  // namespace weft::test
