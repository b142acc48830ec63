/* Loads for timing the simulator itself: time mpiexec --net NAME -n N sim_bench LOAD STEPS. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;

static void allreduce(void) {
  double one = 1, sum = 0;
  MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (sum != size) MPI_Abort(MPI_COMM_WORLD, 1);
}

/* One message for each rank, however many there are. */
static void ring(void) {
  const int left = (rank + size - 1) % size;
  int value = rank;
  MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % size, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (value != left) MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Some tens of milliseconds of arithmetic between two reductions. */
static void compute(void) {
  volatile double value = 0;
  for (long step = 0; step < 10000000; ++step) value = value / 2 + 1;
  allreduce();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* name = argc == 3 ? argv[1] : "";
  void (*load)(void) = !strcmp(name, "allreduce") ? allreduce
                       : !strcmp(name, "ring")    ? ring
                       : !strcmp(name, "compute") ? compute
                                                  : NULL;
  if (load == NULL && rank == 0) fputs("usage: sim_bench allreduce|ring|compute STEPS\n", stderr);
  for (int left = load != NULL ? atoi(argv[2]) : 0; left > 0; --left) load();
  if (load != NULL && rank == 0) printf("simulated %.9f s\n", MPI_Wtime());
  MPI_Finalize();
  return load == NULL;
}
