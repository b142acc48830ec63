// Small programs that go wrong, and some that only look as if they might. The tests find lines by their @names.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank;
static int size;
static int data[4];
static char* program;

static void ring(void) {
  MPI_Recv(data, 1, MPI_INT, (rank + size - 1) % size, 3, WORLD, IGNORE);  // @ring
}

static void other_tag(void) {
  if (rank == 1) MPI_Send(data, 1, MPI_INT, 0, 1, WORLD);
  if (rank == 0) MPI_Recv(data, 1, MPI_INT, 1, 7, WORLD, IGNORE);  // @other_tag
}

static void other_communicator(void) {
  MPI_Comm copy;
  MPI_Request request;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_set_name(copy, "rows");
  if (rank == 1) MPI_Send(data, 1, MPI_INT, 0, 1, WORLD);
  if (rank == 1) return;
  MPI_Irecv(data, 1, MPI_INT, 1, 1, copy, &request);
  MPI_Wait(&request, IGNORE);  // @other_communicator
}

static void never_sent(void) {
  if (rank == 0) MPI_Probe(1, MPI_ANY_TAG, WORLD, IGNORE);  // @never_sent
}

static void both_send(void) {
  MPI_Ssend(data, 1, MPI_INT, 1 - rank, 0, WORLD);  // @both_send
}

static void skipped(void) {
  MPI_Barrier(WORLD);
  if (rank != 2) MPI_Allreduce(data, data + 1, 1, MPI_INT, MPI_SUM, WORLD);  // @skipped
}

static void lock_held(void) {
  MPI_Win window;
  int* memory = NULL;
  MPI_Win_allocate(sizeof *memory, 1, MPI_INFO_NULL, WORLD, (void*)&memory, &window);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Barrier(WORLD);
  if (rank == 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Barrier(WORLD);  // @lock_held
}

static void with_child(void) {
  char* arguments[] = {"with_child", NULL};
  MPI_Comm other;
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL)
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
  MPI_Recv(data, 1, MPI_INT, 0, 0, other, IGNORE);  // @with_child
}

static void after_child(void) {
  char* arguments[] = {"after_child", NULL};
  MPI_Comm other;
  MPI_Comm_get_parent(&other);
  const int is_child = other != MPI_COMM_NULL;
  if (!is_child) MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
  for (int turn = 0; turn < 5; ++turn) {
    is_child ? MPI_Send(data, 1, MPI_INT, 0, 0, other) : MPI_Recv(data, 1, MPI_INT, 0, 0, other, IGNORE);
  }
  MPI_Comm_disconnect(&other);
  if (!is_child) ring();
}

static void skipped_fence(void) {
  MPI_Win window;
  MPI_Win_create(data, sizeof data, 1, MPI_INFO_NULL, WORLD, &window);
  if (rank != 1) MPI_Win_fence(0, window);  // @skipped_fence
}

static void strange_name(void) {
  MPI_Comm_set_name(WORLD, "a\nb\034c");
  MPI_Send(data, 1, MPI_INT, size, 0, WORLD);  // @strange_name
}

static void truncated(void) {
  if (rank == 0) MPI_Send(data, 4, MPI_INT, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(data, 2, MPI_INT, 0, 0, WORLD, IGNORE);  // @truncated
}

static void bad_rank(void) {
  if (rank == 1) MPI_Send(data, 1, MPI_INT, size, 0, WORLD);  // @bad_rank
}

static int* volatile nowhere;

static void crash(void) {
  if (rank == 1) *nowhere = 1;  // @crash
}

static void crash_in_call(void) {
  if (rank == 1) MPI_Reduce_local(nowhere + 64, data, 1, MPI_INT, MPI_SUM);  // @crash_in_call
}

static void no_finalize(void) {
  MPI_Barrier(WORLD);  // @no_finalize
  if (rank == 1) exit(0);
}

static void endless(void) {
  static volatile unsigned turns;
  if (rank == 0) MPI_Recv(data, 1, MPI_INT, 1, 0, WORLD, IGNORE);  // @waiting
  for (;;) turns = turns + 1;                                      // @endless
}

static void polls_for_ever(void) {
  for (int has_come = 0; !has_come;) MPI_Iprobe(1 - rank, 0, WORLD, &has_come, IGNORE);  // @polls_for_ever
}

// Rank 0 keeps the others waiting, each in its own way, until the test types.
static void prompt(void) {
  if (rank == 0) {
    puts("ready");
    fflush(stdout);
    data[0] = getchar();
    MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
  }
  if (rank == 1) MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
  MPI_Barrier(WORLD);
}

static void polls_for_a_while(void) {
  if (rank == 1) MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, IGNORE);
  if (rank == 1) return;
  int has_come = 0;
  for (const double end = MPI_Wtime() + 1.5; MPI_Wtime() < end;) MPI_Iprobe(1, 0, WORLD, &has_come, IGNORE);
  MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
}

#define SCENE(name) \
  if (strcmp(argv[1], #name) == 0) name()

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  program = argv[0];
  SCENE(ring);
  SCENE(other_tag);
  SCENE(other_communicator);
  SCENE(never_sent);
  SCENE(both_send);
  SCENE(skipped);
  SCENE(lock_held);
  SCENE(with_child);
  SCENE(after_child);
  SCENE(skipped_fence);
  SCENE(strange_name);
  SCENE(truncated);
  SCENE(bad_rank);
  SCENE(crash);
  SCENE(crash_in_call);
  SCENE(no_finalize);
  SCENE(endless);
  SCENE(polls_for_ever);
  SCENE(prompt);
  SCENE(polls_for_a_while);
  MPI_Finalize();  // @finalize
  return 0;
}
