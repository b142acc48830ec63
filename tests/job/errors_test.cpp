#include <cstdint>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

class Errors : public Job {
 protected:
  int value = 0;
  int other = 0;
};

TEST_F(Errors, ABadArgumentIsNamedWithItsValueAndRange) {
  const std::string range = size == 1 ? "only rank 0" : "ranks 0 to " + std::to_string(size - 1);
  expect_error(MPI_Send(&value, 1, MPI_INT, size, 0, comm), MPI_ERR_RANK,
               "MPI_Send: dest is " + std::to_string(size) + ", but the communicator has " + range);
  expect_error(MPI_Recv(&value, 1, MPI_INT, -7, 0, comm, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is -7");
  expect_error(MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm), MPI_ERR_RANK, "MPI_ANY_SOURCE");
  expect_error(MPI_Send(&value, -1, MPI_INT, 0, 0, comm), MPI_ERR_COUNT, "count is -1, but it must be 0 or more");
  expect_error(MPI_Send_c(&value, INT64_MAX, MPI_INT, 0, 0, comm), MPI_ERR_COUNT, "for MPI_INT it must be 0 to");
  expect_error(MPI_Send(&value, 1, MPI_INT, 0, -5, comm), MPI_ERR_TAG, "tag is -5, but tags are 0 to 2147483647");
  expect_error(MPI_Send(nullptr, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER, "buf is a null pointer");
  expect_error(MPI_Bcast(&value, 1, MPI_INT, size, comm), MPI_ERR_ROOT, range);
  expect_error(MPI_Comm_rank(comm, nullptr), MPI_ERR_ARG, "rank is a null pointer");
  MPI_Comm part;
  expect_error(MPI_Comm_split(comm, -2, 0, &part), MPI_ERR_ARG, "color is -2");
}

TEST_F(Errors, AReductionNeedsAFittingOperationAndTwoBuffers) {
  expect_error(MPI_Allreduce(&value, &other, 1, MPI_FLOAT, MPI_BAND, comm), MPI_ERR_OP,
               "MPI_BAND is not defined on MPI_FLOAT");
  expect_error(MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_MAXLOC, comm), MPI_ERR_OP, "MPI_DOUBLE_INT");
  expect_error(MPI_Allreduce(&value, &value, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER, "pass MPI_IN_PLACE");
  expect_error(MPI_Allreduce(&value, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER, "not allowed here");
}

TEST_F(Errors, ABadHandleIsRecognised) {
  EXPECT_EQ(MPI_Send(nullptr, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, comm), MPI_SUCCESS);
  expect_error(MPI_Send(&value, 1, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, comm), MPI_ERR_TYPE, "is MPI_DATATYPE_NULL");
  expect_error(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "comm is MPI_COMM_NULL");
  expect_error(MPI_Barrier(nullptr), MPI_ERR_COMM, "comm is not a communicator");
  expect_error(MPI_Barrier(reinterpret_cast<MPI_Comm>(&value)), MPI_ERR_COMM, "comm is not a communicator");
  expect_error(MPI_Send(&value, 1, reinterpret_cast<MPI_Datatype>(comm), 0, 0, comm), MPI_ERR_TYPE, "not a datatype");
  expect_error(MPI_Send(&value, 1, reinterpret_cast<MPI_Datatype>(MPI_SUM), 0, 0, comm), MPI_ERR_TYPE, "is MPI_SUM");
  MPI_Comm world = MPI_COMM_SELF;
  expect_error(MPI_Comm_free(&world), MPI_ERR_COMM, "cannot be freed");
}

TEST_F(Errors, AFreedHandleStaysInvalidWhenItsPlaceIsTakenAgain) {
  MPI_Comm first;
  MPI_Comm second;
  MPI_Comm_dup(comm, &first);
  MPI_Comm stale = first;
  MPI_Comm_free(&first);
  MPI_Comm_dup(comm, &second);
  expect_error(MPI_Comm_size(stale, &value), MPI_ERR_COMM, "has been freed");
  MPI_Comm_free(&second);

  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &requests[0]);
  requests[1] = requests[0];
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  expect_error(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST,
               "array_of_requests[1] is a request that");
}

struct Seen {
  MPI_Comm comm = MPI_COMM_NULL;
  int code = 0;
} seen;

void remember(MPI_Comm* comm, int* code, ...) { seen = {*comm, *code}; }

TEST_F(Errors, AHandlerIsInheritedAndOutlivesItsHandle) {
  MPI_Errhandler handler;
  MPI_Errhandler found;
  MPI_Comm_create_errhandler(remember, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Comm_get_errhandler(comm, &found);
  EXPECT_EQ(found, handler);
  MPI_Errhandler_free(&found);
  MPI_Errhandler_free(&handler);
  MPI_Comm child;
  MPI_Comm_dup(comm, &child);
  const int code = MPI_Send(&value, 1, MPI_INT, size, 0, child);
  EXPECT_TRUE(seen.comm == child && seen.code == code && class_of(code) == MPI_ERR_RANK);
  MPI_Comm_call_errhandler(comm, MPI_ERR_OTHER);
  EXPECT_TRUE(seen.comm == comm && seen.code == MPI_ERR_OTHER);
  MPI_Comm_free(&child);
}

TEST_F(Errors, AHandlerGetsTheErrorThatIsInAStatus) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(remember, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  MPI_Request request;
  MPI_Irecv(nullptr, 0, MPI_INT, previous, 0, comm, &request);
  MPI_Send(&value, 1, MPI_INT, next, 0, comm);
  EXPECT_EQ(class_of(MPI_Waitall(1, &request, MPI_STATUSES_IGNORE)), MPI_ERR_IN_STATUS);
  EXPECT_EQ(class_of(seen.code), MPI_ERR_TRUNCATE);
}

TEST_F(Errors, ANullBufferIsRefusedHoweverFarItsDataLies) {
  const int sizes[] = {100, 100};
  const int tens[] = {10, 10};
  MPI_Datatype inner = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray(2, sizes, tens, tens, MPI_ORDER_C, MPI_DOUBLE, &inner);
  MPI_Type_commit(&inner);
  expect_error(MPI_Send(nullptr, 1, inner, next, 0, comm), MPI_ERR_BUFFER, "null pointer");
  MPI_Type_free(&inner);
  const std::vector<int> ones(size, 1);
  expect_error(MPI_Allgatherv(&value, 1, MPI_INT, nullptr, ones.data(), ones.data(), MPI_INT, comm), MPI_ERR_BUFFER,
               "null pointer");
}

TEST_F(Errors, ALeadersBadArgumentReachesItsWholeSide) {
  MPI_Comm inter = MPI_COMM_NULL;
  EXPECT_EQ(class_of(MPI_Intercomm_create(comm, 0, comm, size, 0, &inter)), MPI_ERR_RANK);
}

TEST_F(Errors, EveryClassHasATextAndNoOtherNumberDoes) {
  for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; ++code)
    EXPECT_TRUE(class_of(code) == code && !text_of(code).empty());
  expect_error(MPI_Error_class(-1, &value), MPI_ERR_ARG, "not an MPI error code");
}

}  // namespace
}  // namespace weft::test
