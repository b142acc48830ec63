// Requests beyond plain sends and receives: persistent, partitioned, matched, generalized and flushes.
#include <algorithm>
#include <array>
#include <numeric>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using Requests = Job;

TEST_F(Requests, PersistentOnesStartAgainAndAgainInEveryMode) {
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  for (const auto init : {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init}) {
    for (const int bytes : {8, 100'000}) {
      Bytes out(bytes);
      Bytes in(bytes);
      MPI_Request requests[2];
      MPI_Status statuses[2];
      MPI_Recv_init(in.data(), bytes, MPI_BYTE, MPI_ANY_SOURCE, 3, comm, &requests[0]);
      init(out.data(), bytes, MPI_BYTE, next, 3, comm, &requests[1]);
      for (int turn = 0; turn < 3; ++turn) {
        std::ranges::copy(pattern(bytes, rank + turn), out.begin());
        MPI_Startall(2, requests);
        EXPECT_EQ(class_of(MPI_Start(&requests[0])), MPI_ERR_REQUEST);
        MPI_Waitall(2, requests, statuses);
        EXPECT_TRUE(statuses[0].MPI_SOURCE == previous && in == pattern(bytes, previous + turn));
      }
      MPI_Wait(&requests[0], &statuses[0]);
      EXPECT_EQ(statuses[0].MPI_SOURCE, MPI_ANY_SOURCE);
      for (MPI_Request& request : requests) MPI_Request_free(&request);
    }
  }
  void* address = nullptr;
  int bytes = 0;
  MPI_Buffer_detach(static_cast<void*>(&address), &bytes);
  EXPECT_EQ(address, MPI_BUFFER_AUTOMATIC);
}

TEST_F(Requests, PartitionedOnesPairUpInTheOrderOfTheirMaking) {
  std::array<std::array<int, 12>, 2> out{};
  std::array<std::array<int, 12>, 2> in{};
  MPI_Request requests[4];
  for (int pair = 0; pair < 2; ++pair) {
    std::iota(out[pair].begin(), out[pair].end(), 1000 * rank + 100 * pair);
    MPI_Psend_init(out[pair].data(), 4, 3, MPI_INT, next, 0, comm, MPI_INFO_NULL, &requests[pair]);
    MPI_Precv_init(in[pair].data(), 6, 2, MPI_INT, previous, 0, comm, MPI_INFO_NULL, &requests[2 + pair]);
  }
  MPI_Startall(4, requests);
  EXPECT_EQ(class_of(MPI_Pready(4, requests[0])), MPI_ERR_ARG);
  MPI_Pready_range(0, 3, requests[1]);
  for (int flag = 0; flag == 0;) MPI_Parrived(requests[3], 5, &flag);
  EXPECT_EQ(in[1].back(), 1000 * previous + 111);
  const int list[] = {3, 1, 0};
  MPI_Pready_list(3, list, requests[0]);
  MPI_Pready(2, requests[0]);
  MPI_Status statuses[4] = {};
  statuses[2].MPI_ERROR = -1;
  MPI_Waitall(4, requests, statuses);
  EXPECT_EQ(statuses[2].MPI_ERROR, MPI_SUCCESS);
  EXPECT_EQ(in[0].back(), 1000 * previous + 11);
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

TEST_F(Requests, AMatchedMessageIsHiddenFromOtherReceives) {
  for (const int bytes : {4, 50'000, 200'000}) {
    const Bytes first = pattern(bytes, rank);
    Bytes in(bytes);
    MPI_Request sends[2];
    MPI_Isend(first.data(), bytes, MPI_BYTE, next, 0, comm, &sends[0]);
    MPI_Isend(first.data(), 1, MPI_BYTE, next, 0, comm, &sends[1]);
    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(previous, 0, comm, &message, &status);
    MPI_Recv(in.data(), bytes, MPI_BYTE, previous, 0, comm, &status);
    EXPECT_EQ(count_in(status, MPI_BYTE), 1);
    MPI_Mrecv(in.data(), bytes, MPI_BYTE, &message, &status);
    EXPECT_TRUE(message == MPI_MESSAGE_NULL && in == pattern(bytes, previous));
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
  }
  int flag = 0;
  MPI_Message message;
  MPI_Improbe(MPI_PROC_NULL, 0, comm, &flag, &message, MPI_STATUS_IGNORE);
  EXPECT_TRUE(flag == 1 && message == MPI_MESSAGE_NO_PROC);
}

TEST_F(Requests, OneRequestSendsAndReceives) {
  Bytes data = pattern(100'000, rank);
  MPI_Request request;
  MPI_Status status;
  MPI_Isendrecv_replace(data.data(), 100'000, MPI_BYTE, next, 1, previous, MPI_ANY_TAG, comm, &request);
  int index = -1;
  for (int flag = 0; flag == 0;) MPI_Request_get_status_any(1, &request, &index, &flag, &status);
  EXPECT_TRUE(index == 0 && status.MPI_TAG == 1 && request != MPI_REQUEST_NULL);
  MPI_Wait(&request, &status);
  EXPECT_TRUE(status.MPI_SOURCE == previous && data == pattern(100'000, previous));
}

TEST_F(Requests, AFlushEndsWhenTheBufferedMessagesHaveLeft) {
  Bytes data(200'000);
  MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
  ASSERT_EQ(MPI_Bsend(data.data(), 200'000, MPI_BYTE, next, 0, comm), MPI_SUCCESS);
  MPI_Request flush;
  int flag = 1;
  MPI_Comm_iflush_buffer(comm, &flush);
  MPI_Test(&flush, &flag, MPI_STATUS_IGNORE);
  EXPECT_EQ(flag, 0);
  MPI_Barrier(comm);
  MPI_Recv(data.data(), 200'000, MPI_BYTE, previous, 0, comm, MPI_STATUS_IGNORE);
  EXPECT_EQ(MPI_Wait(&flush, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

int log_query(void* log, MPI_Status* status) {
  *static_cast<std::string*>(log) += 'q';
  return MPI_Status_set_tag(status, 9);
}
int log_free(void* log) {
  *static_cast<std::string*>(log) += 'f';
  return MPI_SUCCESS;
}
int log_cancel(void* log, int complete) {
  *static_cast<std::string*>(log) += complete != 0 ? 'C' : 'c';
  return MPI_SUCCESS;
}

TEST_F(Requests, AGeneralizedOneCallsItsFunctionsInOrder) {
  std::string log;
  MPI_Request request;
  MPI_Status status;
  MPI_Grequest_start(log_query, log_free, log_cancel, &log, &request);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  EXPECT_TRUE(log == "cCqf" && status.MPI_TAG == 9) << log;

  MPI_Grequest_start(log_query, log_free, log_cancel, &log, &request);
  MPI_Request copy = request;
  MPI_Request_free(&request);
  EXPECT_EQ(log, "cCqf");
  MPI_Grequest_complete(copy);
  EXPECT_EQ(log, "cCqff");
}

TEST_F(Requests, AGeneralizedOnesFailureIsReturned) {
  MPI_Request request;
  std::string log;
  MPI_Grequest_start([](void*, MPI_Status*) -> int { return MPI_ERR_INTERN; }, log_free, log_cancel, &log, &request);
  MPI_Grequest_complete(request);
  expect_error(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_OTHER, "query function returned");
}

}  // namespace
}  // namespace weft::test
