/* Small programs that use files and the standard streams: file_scenes NAME [ARGUMENT]. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef _WIN32
#include <sched.h>
#endif

static int rank;

static void pause_by(const char* way) {
  if (!strcmp(way, "sleep")) usleep(100);
#ifndef _WIN32
  if (!strcmp(way, "yield")) sched_yield();
#endif
}

static void wait_for(const char* file, const char* way) {
  while (access(file, F_OK) != 0) pause_by(way);
  remove(file);
}

/* Each of two ranks waits for the other, so it does not matter which runs first. */
static void meet(const char* way) {
  if (rank == 1) wait_for("question", way);
  fclose(fopen(rank == 0 ? "question" : "answer", "w"));
  if (rank == 1) return;
  wait_for("answer", way);
  puts("found");
}

/* All ranks but the first get rid of their output. */
static void silence(const char* way) {
  if (rank != 0) {
    if (!strcmp(way, "fclose")) fclose(stdout);
    if (!strcmp(way, "close") || !strcmp(way, "replace")) close(1);
    if (!strcmp(way, "replace") && open("log", O_WRONLY | O_CREAT, 0600) < 0) abort();
#ifndef _WIN32
    if (!strcmp(way, "assign")) stdout = fopen("/dev/null", "w");
#endif
  }
  MPI_Barrier(MPI_COMM_WORLD);
  puts("line");
  printf("number %d\n", rank);
}

/* The first rank comes last. */
static void read_byte(const char* path) {
  if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
  printf("%d\n", fgetc(fopen(path, "r")));
  if (rank != 0) MPI_Barrier(MPI_COMM_WORLD);
}

static void hoard(void) {
  for (int count = 0; count < 100; ++count) {
    if (fopen("hoard", "a") == NULL) abort();
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  const char* scene = argv[1];
  rank = atoi(getenv("WEFT_RANK"));
  if (!strcmp(scene, "before")) meet(argv[2]);
  MPI_Init(&argc, &argv);
  if (!strcmp(scene, "during")) meet(argv[2]);
  if (!strcmp(scene, "read")) read_byte(argv[2]);
  if (!strcmp(scene, "hoard")) hoard();
  if (strstr("fclose close replace assign", scene) != NULL) silence(scene);
  MPI_Finalize();
  if (!strcmp(scene, "after")) meet(argv[2]);
  return 0;
}
