/* What a rank costs while it waits for a message: its share of a core and its resident memory. For Linux.
 * Rank 0 sends when its standard input ends.
 *
 *   sleep 10 | mpiexec -n 2 wait_bench */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static void print_resident_memory(void) {
  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  if (status == NULL) return;
  while (fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, "VmRSS:", 6) == 0) fputs(line, stdout);
  }
  fclose(status);
}

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const time_t start = time(NULL);
  const clock_t used_before = clock();
  while (rank == 0 && getchar() != EOF) continue;
  MPI_Bcast(&argc, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 1) {
    const double waited = difftime(time(NULL), start);
    printf("waited %.0f s, using %.2f%% of a core\n", waited,
           100.0 * (double)(clock() - used_before) / CLOCKS_PER_SEC / waited);
    print_resident_memory();
  }
  MPI_Finalize();
  return 0;
}
