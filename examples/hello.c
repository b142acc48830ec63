/* Every rank says who and where it is.
 *
 *   mpicc hello.c -o hello && mpiexec -n 4 ./hello */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size, length;
  char node[MPI_MAX_PROCESSOR_NAME];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Get_processor_name(node, &length);
  printf("Hello from rank %d of %d on %s\n", rank, size, node);
  MPI_Finalize();
  return 0;
}
