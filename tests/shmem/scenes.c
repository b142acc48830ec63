/* OpenSHMEM with no MPI beside it, through the C11 macros and the deprecated start. An argument names a mistake. */
#include <shmem.h>
#include <stdio.h>
#include <string.h>

static double real;
static unsigned long bits;

int main(int argc, char** argv) {
  const char* mistake = argc > 1 ? argv[1] : "";
  if (strcmp(mistake, "early") == 0) shmem_barrier_all();
  start_pes(0);
  int local = 0;
  if (strcmp(mistake, "stack") == 0) shmem_p(&local, 1, 0);
  if (strcmp(mistake, "pe") == 0) shmem_p(&real, 1.0, shmem_n_pes());
  if (strcmp(mistake, "sizes") == 0) shmem_malloc(8 + (size_t)shmem_my_pe());
  if (strcmp(mistake, "long") == 0) shmem_getmem(&local, &real, (size_t)1 << 40, 0);
  if (strcmp(mistake, "exit") == 0 && shmem_my_pe() == 1) shmem_global_exit(9);

  if (shmem_my_pe() == 1) shmem_p(SHMEM_CTX_DEFAULT, &real, 2.5, 0);
  shmem_atomic_or(&bits, 1UL << shmem_my_pe(), 0);
  if (shmem_my_pe() == 0) shmem_wait_until(&bits, SHMEM_CMP_EQ, (1UL << shmem_n_pes()) - 1);
  shmem_quiet();
  shmem_sync(SHMEM_TEAM_WORLD);
  shmem_sum_reduce(SHMEM_TEAM_WORLD, &real, &real, 1);
  printf("%.1f %lu\n", real, shmem_g(&bits, 0));
  return 0;
}
