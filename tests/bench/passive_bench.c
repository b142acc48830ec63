/* The time of MPI_Win_lock, a 4-byte MPI_Put and MPI_Win_unlock from rank 0 to rank 1, while rank 1 waits inside
 * MPI and while it computes with no call. Each figure is the median of single times, in microseconds.
 *
 *   mpiexec -n 2 passive_bench */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { sample_count = 2001, word_count = 64, stop_tag = word_count - 1 };

static int rank;

static int ascending(const void* a, const void* b) {
  const double difference = *(const double*)a - *(const double*)b;
  return (difference > 0) - (difference < 0);
}

static void put_word(MPI_Win win, int place, int value) {
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
  MPI_Put(&value, 1, MPI_INT, 1, place, 1, MPI_INT, win);
  MPI_Win_unlock(1, win);
}

/* Looks at the clock now and then, which is where a simulated rank's memory can change. */
static void compute_until_set(const volatile int* flag) {
  struct timespec now;
  volatile double sum = 0;
  while (!*flag) {
    for (int step = 0; step < 2000; step++) sum += step;
    clock_gettime(CLOCK_MONOTONIC, &now);
  }
}

static double measure(MPI_Win win, int* words, int target_computes) {
  static double times[sample_count];
  words[stop_tag] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    for (int sample = 0; sample < sample_count; sample++) {
      const double start = MPI_Wtime();
      put_word(win, 0, sample);
      times[sample] = MPI_Wtime() - start;
    }
    put_word(win, stop_tag, 1);
    qsort(times, sample_count, sizeof *times, ascending);
  } else if (rank == 1 && target_computes) {
    compute_until_set(&words[stop_tag]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return times[sample_count / 2] * 1e6;
}

static void report(const char* name, MPI_Win* win, int* words) {
  const double inside = measure(*win, words, 0);
  const double computing = measure(*win, words, 1);
  if (rank == 0) printf("%-32s%10.3f%11.3f\n", name, inside, computing);
  MPI_Win_free(win);
}

int main(int argc, char** argv) {
  static int own[word_count];
  int* given;
  int ranks;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks < 2) {
    fprintf(stderr, "passive_bench needs two ranks\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  if (rank == 0) printf("%-32s%10s%11s\n", "window", "inside MPI", "computing");

  MPI_Win_allocate(sizeof own, sizeof *own, MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&given, &win);
  report("MPI_Win_allocate", &win, given);

  MPI_Alloc_mem(sizeof own, MPI_INFO_NULL, (void*)&given);
  MPI_Win_create(given, sizeof own, sizeof *own, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  report("MPI_Win_create, MPI_Alloc_mem", &win, given);
  MPI_Free_mem(given);

  MPI_Win_create(own, sizeof own, sizeof *own, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  report("MPI_Win_create, static array", &win, own);

  MPI_Finalize();
  return 0;
}
