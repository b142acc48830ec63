// A rank for the tests of jobs on several hosts. Its argument names the scene.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;
static int size;

static int sum_of_ranks(void) {
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

// Prints the rank, how many ranks share its memory, and its host, once every pair has exchanged a number.
static void tell_where(void) {
  for (int step = 0; step < size; ++step) {
    const int source = (rank + size - step) % size;
    int got = -1;
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + step) % size, 0, &got, 1, MPI_INT, source, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (got != source) MPI_Abort(MPI_COMM_WORLD, 90);
  }
  if (sum_of_ranks() != size * (size - 1) / 2) MPI_Abort(MPI_COMM_WORLD, 91);
  MPI_Comm node;
  int neighbours = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  MPI_Comm_free(&node);
  char host[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(host, &length);
  printf("%d %d %s\n", rank, neighbours, host);
}

static void work_for_ever(void) {
  sum_of_ranks();
  if (rank == 0) puts("working");
  fflush(stdout);
  while (sum_of_ranks() >= 0) continue;
}

static void receive_from_next(void) {
  int got = 0;
  MPI_Recv(&got, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  printf("received %d\n", got);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* const scene = argc > 1 ? argv[1] : "where";
  const int is_last = rank == size - 1;
  if (strcmp(scene, "work") == 0) work_for_ever();
  if (strcmp(scene, "deadlock") == 0) receive_from_next();
  if (strcmp(scene, "abort") == 0 && is_last) MPI_Abort(MPI_COMM_WORLD, 42);
  if (strcmp(scene, "mistake") == 0 && is_last) MPI_Send(&rank, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
  if (strcmp(scene, "desert") == 0 && is_last) return EXIT_SUCCESS;
  tell_where();
  MPI_Finalize();
  return EXIT_SUCCESS;
}
