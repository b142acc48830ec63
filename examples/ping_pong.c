/* Bounces messages between the first rank and the last, and prints half the round trip for each size. `weft fit` reads
 * the table. The last rank adds one to the first byte at each bounce, so the program can check what comes back.
 *
 *   mpicc -O2 ping_pong.c -o ping_pong && mpiexec -n 2 ./ping_pong [BYTES...] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { usual_sizes = 21, most_bytes = 1 << 30, warm_up = 2 };

static int bounces_for(int bytes) { return bytes <= 8192 ? 100 : 8; }

static unsigned char pattern(int index) { return (unsigned char)(index * 31 + index / 256); }

static void echo(unsigned char* buffer, int bytes) {
  for (int bounce = -warm_up; bounce < bounces_for(bytes); bounce++) {
    MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    buffer[0]++;
    MPI_Send(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  }
}

/* Returns how many bytes came back wrong. */
static int measure(unsigned char* out, unsigned char* in, int bytes, int peer) {
  for (int i = 0; i < bytes; i++) out[i] = pattern(i);
  double start = 0;
  for (int bounce = -warm_up; bounce < bounces_for(bytes); bounce++) {
    if (bounce == 0) start = MPI_Wtime();
    MPI_Send(out, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    MPI_Recv(in, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    out[0] = in[0];
  }
  printf("%d,%.3f\n", bytes, (MPI_Wtime() - start) * 1e6 / (2 * bounces_for(bytes)));
  int wrong = 0;
  for (int i = 0; i < bytes; i++) wrong += in[i] != (i == 0 ? warm_up + bounces_for(bytes) : pattern(i));
  return wrong;
}

/* Negative if it is no size. */
static int size_in(const char* word) {
  char* end;
  const long bytes = strtol(word, &end, 10);
  return end == word || *end != '\0' || bytes < 0 || bytes > most_bytes ? -1 : (int)bytes;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int is_usable = size > 1;
  for (int i = 1; i < argc; i++) is_usable = is_usable && size_in(argv[i]) >= 0;
  if (!is_usable) {
    if (rank == 0) fprintf(stderr, "usage: ping_pong [BYTES...], from 0 to %d, on 2 ranks or more\n", most_bytes);
    MPI_Finalize();
    return 2;
  }

  const int sizes = rank != 0 && rank != size - 1 ? 0 : argc > 1 ? argc - 1 : usual_sizes;
  int is_wrong = 0;
  if (rank == 0) printf("bytes,microseconds\n");
  for (int i = 0; i < sizes; i++) {
    const int bytes = argc > 1 ? size_in(argv[i + 1]) : 1 << i;
    unsigned char* buffers = calloc(2, (size_t)bytes + 1);
    if (buffers == NULL) {
      fprintf(stderr, "ping_pong: not enough memory\n");
      return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == 0) {
      is_wrong |= measure(buffers, buffers + bytes + 1, bytes, size - 1) != 0;
    } else {
      echo(buffers, bytes);
    }
    free(buffers);
  }
  if (rank == 0) printf("# answer %s\n", is_wrong ? "WRONG" : "correct");
  MPI_Finalize();
  return is_wrong;
}
