/* Small jobs whose calls and messages are known. The first argument names one. The tests find lines by their labels. */
#include <mpi-ext.h>
#include <mpi.h>
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { long_message = 1 << 20 };

static int rank, size, next, previous, rounds;
static char *out, *in;

static void work(double seconds) { MPIX_Declare_computing(seconds); }

static void ring(void) {
  for (int round = 0; round < rounds; round++) {
    work(1e-5);
    MPI_Sendrecv(out, 100, MPI_CHAR, next, 7, in, 100, MPI_CHAR, previous, 7, MPI_COMM_WORLD, NULL); /* @ring */
  }
}

/* Each of four ranks works for 1 to 4 ms and then lets the next go on, each time in another way. */
static void relay(void) {
  if (rank == 1) MPI_Recv(in, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD, NULL);
  if (rank == 2) MPI_Send(out, long_message, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  if (rank == 3) {
    MPI_Probe(2, 0, MPI_COMM_WORLD, NULL);
    MPI_Recv(in, 8, MPI_CHAR, 2, 0, MPI_COMM_WORLD, NULL);
  }
  work(1e-3 * (rank + 1));
  if (rank == 0 || rank == 2) MPI_Send(out, 8, MPI_CHAR, rank + 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(in, long_message, MPI_CHAR, 2, 0, MPI_COMM_WORLD, NULL); /* @late_receive */
}

/* After enough barriers to make them meet in shared memory, rank 1 comes late to one. */
static void straggler(void) {
  for (int round = 0; round < 40; round++) MPI_Barrier(MPI_COMM_WORLD);
  for (const double start = MPI_Wtime(); rank == 1 && MPI_Wtime() < start + 0.3;) {
  }
  MPI_Barrier(MPI_COMM_WORLD); /* @late_barrier */
}

static void polling(void) {
  MPI_Request request;
  work(rank * 1e-3);
  if (rank == 1) MPI_Send(out, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  if (rank != 0) return;
  MPI_Irecv(in, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; !done;) MPI_Test(&request, &done, NULL); /* @test */
}

static void one_sided(void) {
  MPI_Win window;
  void* base;
  MPI_Win_allocate(4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&base, &window);
  MPI_Win_lock_all(0, window);
  for (int round = 0; rank == 0 && round < 3; round++) {
    MPI_Put(out, 1000, MPI_CHAR, 1, 0, 1000, MPI_CHAR, window);
    MPI_Get(in, 10, MPI_CHAR, 1, 2000, 10, MPI_CHAR, window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

/* Every way that has a shortcut while nothing is recorded. */
static void medley(void) {
  for (int bytes = 1; bytes <= long_message / size; bytes *= 16) {
    const int theirs = rank % 2 == 0 ? 65536 : 4;
    MPI_Request request;
    work(1e-4 * rank);
    MPI_Bcast(out, bytes, MPI_CHAR, 1, MPI_COMM_WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &(int){0}, NULL);
    MPI_Sendrecv(out, theirs, MPI_CHAR, rank ^ 1, 0, in, 65536, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD, NULL);
    MPI_Sendrecv_replace(in, bytes, MPI_CHAR, next, 1, previous, 1, MPI_COMM_WORLD, NULL);
    MPI_Ialltoall(out, bytes, MPI_CHAR, in, bytes, MPI_CHAR, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, NULL);
    MPI_Allreduce(out, in, bytes, MPI_SIGNED_CHAR, MPI_MAX, MPI_COMM_WORLD);
    MPI_Isend(out, bytes, MPI_CHAR, next, 2, MPI_COMM_WORLD, &request);
    MPI_Recv(in, bytes, MPI_CHAR, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, NULL);
    MPI_Wait(&request, NULL);
  }
  one_sided();
  printf("%d %.12f\n", rank, MPI_Wtime());
}

static int on_delete(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key, (void)value, (void)state;
  return MPI_Barrier(MPI_COMM_WORLD); /* @inner */
}

static void nested(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
  work(1e-3 * rank);
  MPI_Comm_delete_attr(MPI_COMM_WORLD, key); /* @outer */
}

static void openshmem(void) {
  shmem_init();
  char* there = shmem_malloc(500);
  if (rank == 0) shmem_putmem(there, out, 500, 1); /* @putmem */
  shmem_barrier_all();
  shmem_finalize();
}

static void deadlock(void) {
  ring();
  if (rank == 1) MPI_Send(out, 8, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(in, 8, MPI_CHAR, 1, 2, MPI_COMM_WORLD, NULL); /* @stuck */
}

/* Rank 1 has its mishap once rank 0 is in a call that then never returns. */
static void lose_rank_1(void (*mishap)(void)) {
  ring();
  if (rank == 0) MPI_Sendrecv(out, 1, MPI_CHAR, 1, 0, in, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD, NULL); /* @left_alone */
  if (rank != 1) return;
  MPI_Recv(in, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, NULL);
  mishap();
}

static void crash(void) { *(volatile int*)(size_t)(rank - 1) = 0; }
static void give_up(void) { MPI_Abort(MPI_COMM_WORLD, 5); }
static void spin(void) {
  for (volatile int forever = 1; forever;) {
  }
}
#ifdef SIGKILL
static void be_killed(void) { raise(SIGKILL); }
#endif

static void oddly_named(void);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  const char* scene = argv[1];
  rounds = argc > 2 ? atoi(argv[2]) : 3;
  const size_t bytes = size > 64 ? 100 : long_message;
  out = calloc(bytes, 1);
  in = calloc(bytes, 1);
  if (strcmp(scene, "ring") == 0) ring();
  if (strcmp(scene, "relay") == 0) relay();
  if (strcmp(scene, "straggler") == 0) straggler();
  if (strcmp(scene, "polling") == 0) polling();
  if (strcmp(scene, "one_sided") == 0) one_sided();
  if (strcmp(scene, "medley") == 0) medley();
  if (strcmp(scene, "nested") == 0) nested();
  if (strcmp(scene, "openshmem") == 0) openshmem();
  if (strcmp(scene, "deadlock") == 0) deadlock();
  if (strcmp(scene, "crash") == 0) lose_rank_1(crash);
  if (strcmp(scene, "abort") == 0) lose_rank_1(give_up);
  if (strcmp(scene, "spin") == 0) lose_rank_1(spin);
#ifdef SIGKILL
  if (strcmp(scene, "kill") == 0) lose_rank_1(be_killed);
#endif
  if (strcmp(scene, "odd_names") == 0) oddly_named();
  free(out);
  free(in);
  MPI_Finalize(); /* @finalize */
  return 0;
}

#line 1 "<img src=x onerror=alert(1)>&amp;.c"
static void oddly_named(void) {
  MPI_Comm_set_name(MPI_COMM_WORLD, "</script><script>alert(\"\xff\")</script><!--");
  MPI_Send(out, 1, MPI_CHAR, size, 0, MPI_COMM_WORLD);
}
