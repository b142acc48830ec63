/* Integrates 4 / (1 + x^2) from 0 to 1, which gives pi. The ranks take turns at the intervals.
 *
 *   mpicc pi.c -o pi && mpiexec -n 4 ./pi [INTERVALS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  long intervals = 0;
  if (rank == 0) intervals = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
  MPI_Bcast(&intervals, 1, MPI_LONG, 0, MPI_COMM_WORLD);
  if (intervals < 1) {
    if (rank == 0) fprintf(stderr, "usage: pi [INTERVALS], with at least 1 interval\n");
    MPI_Finalize();
    return 2;
  }

  const double width = 1.0 / (double)intervals;
  double part = 0, pi = 0;
  for (long i = rank; i < intervals; i += size) {
    const double x = ((double)i + 0.5) * width;
    part += 4 / (1 + x * x) * width;
  }
  MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("pi: about %.10f, from %ld intervals on %d ranks\n", pi, intervals, size);
  MPI_Finalize();
  return 0;
}
