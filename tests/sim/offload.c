// What a simulated adapter does for MPI, on a network with remote DMA and a hardware broadcast, with computing off.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, size, failures;

static void check(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "rank %d: %s\n", rank, what);
  ++failures;
}

// With computing off, reading the clock is what moves it.
static void stay_outside_mpi(double seconds) {
  for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) continue;
}

static void broadcast_and_check(MPI_Comm comm, int root, int count, int stride, const char* what) {
  int place = 0;
  MPI_Comm_rank(comm, &place);
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, stride * (MPI_Aint)sizeof(int), &spaced);
  MPI_Type_commit(&spaced);
  int* data = calloc((size_t)count * stride, sizeof(int));
  for (int i = 0; place == root && i < count; ++i) data[(size_t)i * stride] = i + root + 1;
  MPI_Bcast(data, count, spaced, root, comm);
  int wrong = 0;
  for (int i = 0; i < count * stride; ++i) wrong += data[i] != (i % stride == 0 ? i / stride + root + 1 : 0);
  check(wrong == 0, what);
  free(data);
  MPI_Type_free(&spaced);
}

static void broadcasts_are_right(void) {
  for (int count = 1; count < 100000; count *= 7) {
    broadcast_and_check(MPI_COMM_WORLD, count % size, count, 1 + rank % 2, "broadcast between unlike layouts");
  }
  // Runs of neighbours, which the hardware serves, then every other rank and a reversed order, which it cannot.
  const int colours[] = {rank < size / 2, rank % 2, 0};
  for (int way = 0; way < 3; ++way) {
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, colours[way], way == 2 ? -rank : rank, &part);
    broadcast_and_check(part, 1, 3000, 1, "broadcast on a part of the ranks");
    MPI_Comm_free(&part);
  }
}

// The last rank takes packets but posts no receive, and may hold only its share of 64 MiB.
static void a_broadcast_waits_for_a_rank_that_is_far_behind(void) {
  const double start = MPI_Wtime();
  const double delay = 2;
  for (int flag = 0; rank == size - 1 && MPI_Wtime() < start + delay;) {
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  }
  broadcast_and_check(MPI_COMM_WORLD, 0, (80 << 20) / size / (int)sizeof(int), 1, "broadcast to a late rank");
  if (rank == 0) check(MPI_Wtime() > start + delay / 2, "the root did not wait");
}

static void a_long_message_leaves_while_its_sender_computes(void) {
  static char data[100000];
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  if (rank == 0) {
    MPI_Request request;
    data[sizeof data - 1] = 7;
    MPI_Isend(data, sizeof data, MPI_CHAR, size - 1, 0, MPI_COMM_WORLD, &request);
    stay_outside_mpi(0.02);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (rank == size - 1) {
    MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(data[sizeof data - 1] == 7 && MPI_Wtime() < start + 0.01, "the receive waited for the sender");
  }
}

// Given BYTES and two bounds in microseconds, checks only how long a broadcast takes.
static void time_broadcast(int bytes, double least, double most) {
  char* data = calloc((size_t)bytes, 1);
  MPI_Bcast(data, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
  double us = MPI_Wtime() * 1e6;
  MPI_Allreduce(MPI_IN_PLACE, &us, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("%d bytes reach %d ranks in %.1f us\n", bytes, size, us);
  if (rank == 0) check(us >= least && us <= most, "the time is out of bounds");
  free(data);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc == 4) {
    time_broadcast(atoi(argv[1]), atof(argv[2]), atof(argv[3]));
  } else {
    broadcasts_are_right();
    a_broadcast_waits_for_a_rank_that_is_far_behind();
    a_long_message_leaves_while_its_sender_computes();
  }
  MPI_Finalize();
  return failures != 0;
}
