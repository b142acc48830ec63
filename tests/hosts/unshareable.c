/* Goes wrong if its ranks share a process. Built once to change its folder, which it does if given an argument, and
 * once to count in a library. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int count(void);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
#ifdef WITH_LIBRARY
  printf("%d\n", count());
#else
  printf("%d\n", argc > 1 ? chdir(argv[1]) : 0);
#endif
  return MPI_Finalize();
}
