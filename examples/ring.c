/* A token goes around all ranks, and each adds its own number to it.
 *
 *   mpicc ring.c -o ring && mpiexec -n 4 ./ring */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;

  long token = 0;
  if (rank == 0) {
    /* MPI_Send may wait for its receive, and a ring of one rank sends to itself: so do both in one call. */
    MPI_Sendrecv_replace(&token, 1, MPI_LONG, next, 0, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("ring: the token came back from %d ranks as %ld\n", size, token);
  } else {
    MPI_Recv(&token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    token += rank;
    MPI_Send(&token, 1, MPI_LONG, next, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
