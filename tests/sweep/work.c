// Shares out as many seconds of declared computing as its first argument says. Fails if the number of ranks is its
// second.
#include <mpi-ext.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) printf("working on %d\n", size);
  MPIX_Declare_computing(atof(argv[1]) / size);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return argc > 2 && atoi(argv[2]) == size ? 3 : 0;
}
