/* Goes wrong if its ranks share a process. Built once to change its folder, which it does if given an argument,
 * once to count in a library, and once to write to a variable through a stream. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int count(void);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
#ifdef WITH_LIBRARY
  printf("%d\n", count());
#elif defined(WITH_FMEMOPEN)
  static char written[8];
  FILE* stream = fmemopen(written, sizeof written, "w");
  fputs("2", stream);
  MPI_Barrier(MPI_COMM_WORLD);
  fflush(NULL);
  puts(written);
#else
  printf("%d\n", argc > 1 ? chdir(argv[1]) : 0);
#endif
  return MPI_Finalize();
}
