/* Correct uses of MPI that lie close to a mistake, for two ranks or more. --check must accuse none, and change no
 * result.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define EXPECT(condition) expect(condition, __LINE__)

static int rank, size, next, previous;

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d has a wrong result in line %d\n", rank, line);
  MPI_Abort(WORLD, 1);
}

static MPI_Datatype every_second_int(int count) {
  MPI_Datatype type;
  MPI_Type_vector(count, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

static void interleaved_buffers(void) {
  int cells[8] = {rank, -1, rank, -1, rank, -1, rank, -1};
  MPI_Datatype column = every_second_int(4);
  MPI_Request requests[2];
  MPI_Irecv(cells + 1, 1, column, previous, 0, WORLD, &requests[0]);
  MPI_Isend(cells, 1, column, next, 0, WORLD, &requests[1]);
  MPI_Type_free(&column);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  EXPECT(cells[6] == rank && cells[7] == previous);
}

static void equal_signatures(void) {
  const int out[4] = {rank, 0, rank + 1, 0};
  int in[5] = {0};
  MPI_Datatype column = every_second_int(2);
  MPI_Sendrecv(out, 1, column, next, 0, in, 5, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  EXPECT(in[1] == previous + 1);
  MPI_Sendrecv(out, 0, MPI_DOUBLE, next, 0, in, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);

  char packed[64];
  int bytes = 0;
  MPI_Pack(out, 1, column, packed, sizeof packed, &bytes, WORLD);
  MPI_Sendrecv(packed, bytes, MPI_PACKED, next, 0, in + 2, 1, MPI_2INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  EXPECT(in[3] == previous + 1);

  in[0] = in[2] = rank + 7;
  MPI_Bcast(in, rank == 0 ? 1 : 2, rank == 0 ? column : MPI_INT, 0, WORLD);
  EXPECT(in[0] == 7 && in[rank == 0 ? 2 : 1] == 7);
  MPI_Type_free(&column);
}

static void shared_and_reused_buffers(void) {
  int out = rank, in[2], is_done = 0;
  MPI_Request requests[2];
  for (int tag = 0; tag < 2; tag++) MPI_Isend(&out, 1, MPI_INT, next, tag, WORLD, &requests[tag]);
  for (int tag = 0; tag < 2; tag++) MPI_Recv(&in[tag], 1, MPI_INT, previous, tag, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  while (!is_done) MPI_Request_get_status(requests[1], &is_done, MPI_STATUS_IGNORE);
  out = -1;
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);

  MPI_Send_init(&out, 1, MPI_INT, next, 0, WORLD, &requests[0]);
  MPI_Recv_init(in, 1, MPI_INT, previous, 0, WORLD, &requests[1]);
  for (out = 0; out < 3; out++) {
    in[0] = -1;
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EXPECT(in[0] == out);
  }
  MPI_Sendrecv_replace(in, 2, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
  MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void the_same_bytes_twice(void) {
  const int out = 9;
  int in = 0;
  MPI_Request requests[2];
  MPI_Irecv(&in, 1, MPI_INT, previous, 0, WORLD, &requests[0]);
  MPI_Irecv(&in, 1, MPI_INT, previous, 0, WORLD, &requests[1]);
  MPI_Barrier(WORLD);
  for (int turn = 0; turn < 2; turn++) MPI_Send(&out, 1, MPI_INT, next, 0, WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  EXPECT(in == out);
}

static void freed_and_cancelled_requests(void) {
  static const int out = 5;
  int in = 0;
  MPI_Request request;
  MPI_Irecv(&in, 1, MPI_INT, previous, 1, WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Isend(&out, 1, MPI_INT, next, 0, WORLD, &request);
  MPI_Request_free(&request);
  MPI_Recv(&in, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  EXPECT(in == out);
}

static void buffered_sends(void) {
  static char room[1000];
  int value = rank;
  MPI_Buffer_attach(room, sizeof room);
  MPI_Bsend(&value, 1, MPI_INT, next, 0, WORLD);
  MPI_Recv(&value, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  EXPECT(value == previous);
}

static void collectives_in_flight(void) {
  int sum = 1, largest = rank, first = rank;
  MPI_Request requests[2];
  MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
  MPI_Ibcast(&first, 1, MPI_INT, 0, WORLD, &requests[1]);
  MPI_Reduce(rank == 0 ? MPI_IN_PLACE : &largest, &largest, 1, MPI_INT, MPI_MAX, 0, WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  EXPECT(sum == size && first == 0 && largest == (rank == 0 ? size - 1 : rank));
}

static void own_block_in_place(void) {
  int* blocks = calloc(size, sizeof *blocks);
  int own = 1;
  MPI_Request request;
  MPI_Iscatter(blocks, 1, MPI_INT, rank == 0 ? MPI_IN_PLACE : &own, 1, MPI_INT, 0, WORLD, &request);
  blocks[0] = 7;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(own == (rank == 0));
  free(blocks);
}

static void two_groups(void) {
  MPI_Comm half, both;
  MPI_Comm_split(WORLD, rank == 0, rank, &half);
  MPI_Intercomm_create(half, 0, WORLD, rank == 0, 0, &both);
  int value = rank;
  MPI_Bcast(&value, 1, MPI_INT, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, both);
  EXPECT(value == (rank == 0 ? 1 : rank));
}

static void ordered_accesses(void) {
  int *cells, one = 1, got = 0;
  MPI_Win window;
  MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, (void*)&cells, &window);
  for (int cell = 0; cell < 4; cell++) cells[cell] = 0;
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
  MPI_Get(&got, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
  MPI_Put(&rank, 1, MPI_INT, next, 2, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Get(&got, 1, MPI_INT, next, 2, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  EXPECT(got == rank && (rank != 0 || cells[0] == size));

  MPI_Win_lock_all(0, window);
  for (int value = 0; value < 3; value++) {
    MPI_Put(&value, 1, MPI_INT, next, 3, 1, MPI_INT, window);
    MPI_Win_flush(next, window);
    MPI_Fetch_and_op(&one, &got, MPI_INT, next, 3, MPI_SUM, window);
    MPI_Win_flush(next, window);
    EXPECT(got == value);
  }
  MPI_Request request;
  MPI_Rget(&got, 1, MPI_INT, next, 3, 1, MPI_INT, window, &request);
  MPI_Win_unlock_all(window);
  EXPECT(got == 3);
  got = 0;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  interleaved_buffers();
  equal_signatures();
  shared_and_reused_buffers();
  the_same_bytes_twice();
  freed_and_cancelled_requests();
  buffered_sends();
  collectives_in_flight();
  own_block_in_place();
  two_groups();
  ordered_accesses();
  if (rank == 0) puts("done");
  MPI_Finalize();
  return 0;
}
