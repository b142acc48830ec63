/* Microseconds a message between ranks 0 and 1, in several patterns, at sizes that include odd ones.
 *
 * Successive messages have different random contents, so no library gains from data that repeats.
 *
 *   mpiexec -n 2 p2p_bench [BYTES]... */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
enum { variants = 3, most_in_flight = 32, batches = 5 };

static int rank, bytes, in_flight;
static unsigned char *out, *in;

static unsigned char* message(long number) { return out + (size_t)(number % variants) * bytes; }

static int pingpong(long step) {
  if (rank == 0) MPI_Send(message(step), bytes, MPI_BYTE, 1, 0, WORLD);
  MPI_Recv(in, bytes, MPI_BYTE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(message(step), bytes, MPI_BYTE, 0, 0, WORLD);
  return 2;
}

static int wildcard(long step) {
  MPI_Status status;
  if (rank == 0) MPI_Send(message(step), bytes, MPI_BYTE, 1, 0, WORLD);
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
  MPI_Recv(in, bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(message(step), bytes, MPI_BYTE, 0, 0, WORLD);
  return 2;
}

static int exchange(long step) {
  MPI_Request requests[2];
  MPI_Irecv(in, bytes, MPI_BYTE, 1 - rank, 0, WORLD, &requests[0]);
  MPI_Isend(message(step), bytes, MPI_BYTE, 1 - rank, 0, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  return 1;
}

static int stream(long step) {
  MPI_Request requests[most_in_flight];
  for (int k = 0; k < in_flight; k++) {
    if (rank == 0) MPI_Isend(message(step * in_flight + k), bytes, MPI_BYTE, 1, 0, WORLD, &requests[k]);
    if (rank == 1) MPI_Irecv(in + (size_t)k * bytes, bytes, MPI_BYTE, 0, 0, WORLD, &requests[k]);
  }
  MPI_Waitall(in_flight, requests, MPI_STATUSES_IGNORE);
  MPI_Barrier(WORLD);
  return in_flight;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/* The median of batches that each last 5 ms or more. */
static double measure(int (*pattern)(long)) {
  double times[batches];
  long step = 0, steps = 4;
  for (int batch = 0; batch < batches;) {
    long messages = 0;
    MPI_Barrier(WORLD);
    double seconds = -MPI_Wtime();
    for (long k = 0; k < steps; k++) messages += pattern(step++);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    if (seconds < 0.005) {
      steps *= 2;
    } else {
      times[batch++] = seconds * 1e6 / (double)messages;
    }
  }
  qsort(times, batches, sizeof *times, ascending);
  return times[batches / 2];
}

static void measure_size(void) {
  in_flight = bytes > 1 << 20 ? 2 : most_in_flight;
  out = malloc((size_t)variants * bytes + 1);
  in = malloc((size_t)in_flight * bytes + 1);
  if (out == NULL || in == NULL) MPI_Abort(WORLD, 1);
  unsigned state = 1 + rank;
  for (size_t k = 0; k < (size_t)variants * bytes; k++) {
    state = state * 1664525 + 1013904223;
    out[k] = (unsigned char)(state >> 24);
  }
  int (*const patterns[])(long) = {pingpong, wildcard, exchange, stream};
  if (rank == 0) printf("%9d", bytes);
  for (size_t k = 0; k < sizeof patterns / sizeof *patterns; k++) {
    const double microseconds = measure(patterns[k]);
    if (rank == 0) printf(" %10.3f", microseconds);
  }
  if (rank == 0) printf("\n");
  free(out);
  free(in);
}

int main(int argc, char** argv) {
  static const int usual[] = {8, 100, 1000, 5000, 16384, 17000, 65536, 70000, 300000, 1 << 20, 5000000, 1 << 25};
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (size != 2) {
    if (rank == 0) fprintf(stderr, "usage: mpiexec -n 2 p2p_bench [BYTES]...\n");
    MPI_Finalize();
    return 2;
  }
  if (rank == 0) printf("%9s %10s %10s %10s %10s\n", "bytes", "ping-pong", "wildcard", "exchange", "stream");
  const int sizes = argc > 1 ? argc - 1 : (int)(sizeof usual / sizeof *usual);
  for (int k = 0; k < sizes; k++) {
    bytes = argc > 1 ? atoi(argv[k + 1]) : usual[k];
    measure_size();
  }
  MPI_Finalize();
  return 0;
}
