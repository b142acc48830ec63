/* Small programs that must behave alike on both hosts: scenes NAME [ARGUMENT...]. It imports only what is safe for
 * fibers. Every barrier lets the other ranks run. */
#include <fenv.h>
#include <getopt.h>
#include <mpi-ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static int initialised = 7;
static int constructions;
static char output_buffer[BUFSIZ];
#ifndef _WIN32
static _Thread_local int of_thread = 3;
#endif

__attribute__((constructor)) static void construct(void) { ++constructions; }

static void pause_rank(void) { MPI_Barrier(WORLD); }

static void say_goodbye(void) { printf("goodbye from %d\n", rank); }

static void state(int argc, char** argv) {
  initialised += rank;
  const int unseeded = rand();
  srand(rank);
  char words[32];
  snprintf(words, sizeof words, "a,b%d,c", rank);
  strtok(words, ",");
  const time_t when = (time_t)86400 * rank;
  const struct tm* date = gmtime(&when);
  argv[argc - 1][0] = (char)('A' + rank);
  atexit(say_goodbye);
  fesetround(rank % 2 == 0 ? FE_DOWNWARD : FE_UPWARD);
#ifndef _WIN32
  of_thread += rank;
  srand48(rank);
#endif
  pause_rank();
  volatile double one = 1;
  volatile double third = one / 3;
  fesetround(FE_TONEAREST);
  printf("%d %d %d %d %s day %d %s %s %.17f\n", initialised, constructions, unseeded, rand(), strtok(NULL, ","),
         date->tm_mday, argv[argc - 1], getenv("WEFT_RANK"), third);
#ifndef _WIN32
  printf("%d %ld\n", of_thread, lrand48());
#endif
}

static void options(int argc, char** argv) {
  static const struct option words[] = {{"long", required_argument, NULL, 'l'}, {NULL, 0, NULL, 0}};
  for (int letter = 0; (letter = getopt_long(argc, argv, "abn:", words, NULL)) != -1;) {
    pause_rank();
    printf("%c=%s ", letter, letter == 'n' || letter == 'l' ? optarg : "");
  }
  while (optind < argc) printf("%s ", argv[optind++]);
  puts("end");
}

static void output(void) {
  setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
  for (int line = 0; line < 3; ++line) {
    printf("rank %d ", rank);
    fputs("error ", stderr);
    fflush(stdout);
    pause_rank();
    printf("line %d\n", line);
    fprintf(stderr, "%d\n", line);
  }
  fflush(stdout);
  if (write(1, "raw \x1c\n", 6) != 6) abort();
  fputs("unfinished", stdout);
  fclose(stdout);
}

static void input(void) {
  int number = -1;
  char line[32] = "nothing\n";
  if (rank == 0) pause_rank();
  const int read = scanf("%d ", &number);
  const int has_line = fgets(line, sizeof line, stdin) != NULL;
  if (rank != 0) pause_rank();
  printf("%d %d %d %s", read, number, has_line, line);
}

static int recurse(int depth) {
  volatile char frame[1000];
  frame[0] = (char)depth;
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

/* Touches only the far end of an array that is half as large again as the usual stack. */
__attribute__((noinline)) static int leap(void) {
  volatile char array[12 << 20];
  array[0] = 1;
  return array[0];
}

static void crash(void) {
  volatile int* volatile nowhere = NULL;
  *nowhere = 1;
}

/* The last rank ends in the way named. */
static void ending(const char* way) {
  const int is_last = rank == size - 1;
  pause_rank();
  if (is_last) puts("last words");
  if (is_last && !strcmp(way, "abort")) MPI_Abort(WORLD, 42);
  if (is_last && !strcmp(way, "early_exit")) exit(5);
  if (is_last && !strcmp(way, "crash")) crash();
  if (is_last && !strcmp(way, "overflow")) recurse(0);
  if (is_last && !strcmp(way, "leap")) leap();
  if (!strcmp(way, "deadlock")) MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
  if (!strcmp(way, "late_crash")) {
    MPI_Finalize();
    if (rank != 0) crash();
    puts("result");
    exit(0);
  }
  MPI_Finalize();
  exit(is_last ? 9 : 0);
}

static double time_of_day(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}

/* Rank 0 sleeps for an hour and then computes for two, while the last rank polls. */
static void clocks(void) {
  int is_simulated = 0;
  MPIX_Is_simulated(&is_simulated);
  const double wtime = MPI_Wtime();
  const double day = time_of_day();
  const time_t seconds = time(NULL);
  if (rank == 0) {
    if (is_simulated) sleep(3600);
    MPIX_Declare_computing(7200);
    MPI_Send(NULL, 0, MPI_INT, size - 1, 0, WORLD);
  }
  if (rank != size - 1) return;
  for (int found = 0; !found; usleep(500000)) MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
  MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  printf("%d %.3f %.3f %d\n", is_simulated, MPI_Wtime() - wtime, time_of_day() - day, (int)(time(NULL) - seconds));
}

static void sleepers(void) {
  sleep(size - rank);
  MPI_Request request;
  MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &request);
  for (int left = rank == 0 ? size : 0, sender = 0; left > 0; --left) {
    MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    if (sender != 0) printf("%d ", sender);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 0 prints who reached it first, and checks that each sender's messages keep their order. */
static void race(void) {
  enum { each = 4 };
  int* next = calloc(size, sizeof *next);
  for (int number = 0; rank != 0 && number < each; ++number) MPI_Send(&number, 1, MPI_INT, 0, 0, WORLD);
  for (int left = rank == 0 ? each * (size - 1) : 0, number = 0; left > 0; --left) {
    MPI_Status status;
    MPI_Recv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
    if (number != next[status.MPI_SOURCE]++) MPI_Abort(WORLD, 3);
    printf("%d ", status.MPI_SOURCE);
  }
  free(next);
}

static void window(void) {
  MPI_Win exposed;
  MPI_Win_create(&initialised, sizeof initialised, 1, MPI_INFO_NULL, WORLD, &exposed);
  MPI_Win_fence(0, exposed);
  MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, exposed);
  MPI_Win_fence(0, exposed);
  printf("%d\n", initialised);
  MPI_Win_free(&exposed);
}

static void sum(void) {
  int total = 0;
  MPI_Reduce(&rank, &total, 1, MPI_INT, MPI_SUM, 0, WORLD);
  if (rank == 0) printf("%d\n", total);
}

int main(int argc, char** argv) {
  const char* scene = argv[1];
  if (!strcmp(scene, "no_mpi")) return puts(getenv("WEFT_RANK")) < 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (!strcmp(scene, "state")) state(argc, argv);
  if (!strcmp(scene, "options")) options(argc, argv);
  if (!strcmp(scene, "output")) output();
  if (!strcmp(scene, "input")) input();
  if (!strcmp(scene, "ending")) ending(argv[2]);
  if (!strcmp(scene, "clocks")) clocks();
  if (!strcmp(scene, "sleepers")) sleepers();
  if (!strcmp(scene, "race")) race();
  if (!strcmp(scene, "window")) window();
  if (!strcmp(scene, "sum")) sum();
  if (!strcmp(scene, "declare")) MPIX_Declare_computing(atof(argv[2]));
  return MPI_Finalize();
}
