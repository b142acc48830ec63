#include <array>
#include <set>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

// Three receives, with a null request among them.
class Completion : public Job {
 protected:
  void post() {
    for (const int k : {0, 2, 3}) MPI_Irecv(&in[k], 1, MPI_INT, previous, k, comm, &requests[k]);
  }
  void send(int tag) const {
    const int value = 10 + tag;
    MPI_Send(&value, 1, MPI_INT, next, tag, comm);
  }

  std::array<int, 4> in{};
  std::array<MPI_Request, 4> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  std::array<MPI_Status, 4> statuses{};
  std::array<int, 4> indices{};
  int flag = 0;
  int index = 0;
};

void expect_empty(const MPI_Status& status) {
  EXPECT_EQ(status.MPI_SOURCE, MPI_ANY_SOURCE);
  EXPECT_EQ(status.MPI_TAG, MPI_ANY_TAG);
  EXPECT_EQ(count_in(status, MPI_INT), 0);
}

TEST_F(Completion, NullRequestsAreDoneAndHaveNoIndex) {
  MPI_Wait(requests.data(), statuses.data());
  expect_empty(statuses[0]);
  MPI_Waitany(4, requests.data(), &index, &statuses[1]);
  EXPECT_EQ(index, MPI_UNDEFINED);
  expect_empty(statuses[1]);
  MPI_Testany(4, requests.data(), &index, &flag, &statuses[2]);
  EXPECT_TRUE(flag == 1 && index == MPI_UNDEFINED);
  for (const auto some : {MPI_Waitsome, MPI_Testsome}) {
    int count = 0;
    some(4, requests.data(), &count, indices.data(), MPI_STATUSES_IGNORE);
    EXPECT_EQ(count, MPI_UNDEFINED);
  }
  EXPECT_EQ(MPI_Waitall(0, nullptr, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

TEST_F(Completion, AnyGivesTheOneThatIsDone) {
  post();
  MPI_Testany(4, requests.data(), &index, &flag, statuses.data());
  EXPECT_TRUE(flag == 0 && index == MPI_UNDEFINED);
  for (const int tag : {3, 0, 2}) {
    MPI_Barrier(comm);
    send(tag);
    if (tag == 0) {
      for (flag = 0; flag == 0;) MPI_Testany(4, requests.data(), &index, &flag, statuses.data());
    } else {
      MPI_Waitany(4, requests.data(), &index, statuses.data());
    }
    EXPECT_TRUE(index == tag && statuses[0].MPI_TAG == tag && in[tag] == 10 + tag);
    EXPECT_EQ(requests[tag], MPI_REQUEST_NULL);
  }
}

TEST_F(Completion, SomeGivesEachOnce) {
  for (const auto some : {MPI_Waitsome, MPI_Testsome}) {
    post();
    for (const int tag : {2, 3, 0}) send(tag);
    std::multiset<int> done;
    for (int count = 0; count != MPI_UNDEFINED;) {
      some(4, requests.data(), &count, indices.data(), statuses.data());
      for (int k = 0; k < count; ++k) {
        EXPECT_EQ(statuses[k].MPI_TAG, indices[k]);
        done.insert(indices[k]);
      }
    }
    EXPECT_EQ(done, (std::multiset{0, 2, 3}));
  }
}

TEST_F(Completion, TestAllTouchesNoRequestUntilAllAreDone) {
  post();
  send(0);
  for (flag = 0; flag == 0;) MPI_Request_get_status(requests[0], &flag, statuses.data());
  EXPECT_EQ(statuses[0].MPI_TAG, 0);
  MPI_Testall(4, requests.data(), &flag, statuses.data());
  EXPECT_TRUE(flag == 0 && requests[0] != MPI_REQUEST_NULL);
  MPI_Barrier(comm);
  send(2);
  send(3);
  statuses[3].MPI_ERROR = 1234;
  while (flag == 0) MPI_Testall(4, requests.data(), &flag, statuses.data());
  EXPECT_EQ(in, (std::array{10, 0, 12, 13}));
  expect_empty(statuses[1]);
  EXPECT_EQ(statuses[3].MPI_ERROR, 1234);
}

TEST_F(Completion, AFailureAmongManyIsInItsStatus) {
  post();
  const int two[2] = {1, 2};
  send(0);
  MPI_Send(two, 2, MPI_INT, next, 2, comm);
  send(3);
  statuses[0].MPI_ERROR = statuses[3].MPI_ERROR = 1234;
  EXPECT_EQ(MPI_Waitall(4, requests.data(), statuses.data()), MPI_ERR_IN_STATUS);
  EXPECT_EQ(statuses[0].MPI_ERROR, MPI_SUCCESS);
  EXPECT_EQ(class_of(statuses[2].MPI_ERROR), MPI_ERR_TRUNCATE);
  EXPECT_EQ(statuses[3].MPI_ERROR, MPI_SUCCESS);
}

TEST_F(Completion, AFreedSendStillArrives) {
  const Bytes out = pattern(300'000, rank);
  Bytes received(out.size());
  MPI_Isend(out.data(), 300'000, MPI_BYTE, next, 0, comm, requests.data());
  MPI_Request_free(requests.data());
  EXPECT_EQ(requests[0], MPI_REQUEST_NULL);
  MPI_Recv(received.data(), 300'000, MPI_BYTE, previous, 0, comm, MPI_STATUS_IGNORE);
  EXPECT_TRUE(received == pattern(300'000, previous));
  MPI_Barrier(comm);
}

TEST_F(Completion, ACancelledOperationTakesAndLeavesNoMessage) {
  const Bytes out(300'000);
  MPI_Irecv(in.data(), 1, MPI_INT, previous, 0, comm, requests.data());
  MPI_Isend(out.data(), 300'000, MPI_BYTE, next, 1, comm, &requests[1]);
  MPI_Issend(out.data(), 8, MPI_BYTE, next, 2, comm, &requests[2]);
  for (int k = 0; k < 3; ++k) {
    MPI_Cancel(&requests[k]);
    MPI_Wait(&requests[k], &statuses[k]);
    MPI_Test_cancelled(&statuses[k], &flag);
    EXPECT_EQ(flag, 1) << k;
  }
  MPI_Barrier(comm);
  send(0);
  MPI_Recv(&in[1], 1, MPI_INT, previous, MPI_ANY_TAG, comm, statuses.data());
  EXPECT_TRUE(in[0] == 0 && in[1] == 10 && statuses[0].MPI_TAG == 0);
}

// More than a link holds, so that one of them is cancelled half sent.
TEST_F(Completion, SendsThatFillTheLinkCanAllBeCancelled) {
  const Bytes out(40'000);
  std::vector<MPI_Request> sends(100);
  for (MPI_Request& request : sends) MPI_Issend(out.data(), 40'000, MPI_BYTE, next, 0, comm, &request);
  for (MPI_Request& request : sends) MPI_Cancel(&request);
  for (MPI_Request& request : sends) {
    MPI_Wait(&request, statuses.data());
    MPI_Test_cancelled(statuses.data(), &flag);
    ASSERT_EQ(flag, 1);
  }
}

TEST_F(Completion, ALookAtAFailedRequestShowsItsError) {
  const int two[2] = {1, 2};
  MPI_Irecv(in.data(), 1, MPI_INT, previous, 0, comm, requests.data());
  MPI_Send(two, 2, MPI_INT, next, 0, comm);
  int code = MPI_SUCCESS;
  while (flag == 0) code = MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
  EXPECT_EQ(class_of(code), MPI_ERR_TRUNCATE);
  EXPECT_EQ(class_of(MPI_Wait(requests.data(), MPI_STATUS_IGNORE)), MPI_ERR_TRUNCATE);
}

}  // namespace
}  // namespace weft::test
