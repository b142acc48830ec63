// Measures a network through MPI as osu_latency and osu_bw do, between two ranks.
//
//   pingpong                        prints a table: bytes, one-way microseconds, MB/s
//   pingpong BYTES US MB_S ...      fails unless each size is within 5% of its two figures; 0 skips one
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { largest = 4 << 20, window = 64, rounds = 2 };

static char buffer[largest];

static double one_way_us(int leads, int peer, int bytes) {
  const double start = MPI_Wtime();
  for (int round = 0; round < rounds; ++round) {
    if (leads) MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    MPI_Recv(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!leads) MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
  }
  return (MPI_Wtime() - start) * 1e6 / (2 * rounds);
}

static double megabytes_per_second(int leads, int peer, int bytes) {
  MPI_Request requests[window];
  const double start = MPI_Wtime();
  for (int i = 0; i < window; ++i) {
    if (leads) {
      MPI_Isend(buffer, bytes, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &requests[i]);
    } else {
      MPI_Irecv(buffer, bytes, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &requests[i]);
    }
  }
  MPI_Waitall(window, requests, MPI_STATUSES_IGNORE);
  if (leads) {
    MPI_Recv(NULL, 0, MPI_BYTE, peer, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Send(NULL, 0, MPI_BYTE, peer, 2, MPI_COMM_WORLD);
  }
  return (double)window * bytes / (MPI_Wtime() - start) / 1e6;
}

static int misses(double measured, double published) {
  return published != 0 && (measured < 0.95 * published || measured > 1.05 * published);
}

// Returns whether a figure was missed.
static int measure(int rank, int bytes, double published_us, double published_rate) {
  const int leads = rank == 0;
  const double us = one_way_us(leads, 1 - rank, bytes);
  const double rate = megabytes_per_second(leads, 1 - rank, bytes);
  if (!leads) return 0;
  printf("%8d %12.3f %10.2f\n", bytes, us, rate);
  return misses(us, published_us) || misses(rate, published_rate);
}

int main(int argc, char** argv) {
  int rank = 0;
  int missed = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc == 1) {
    if (rank == 0) printf("%8s %12s %10s\n", "bytes", "microseconds", "MB/s");
    for (int bytes = 0; bytes <= largest; bytes = bytes == 0 ? 1 : 2 * bytes) measure(rank, bytes, 0, 0);
  }
  for (int i = 1; i + 2 < argc; i += 3) missed |= measure(rank, atoi(argv[i]), atof(argv[i + 1]), atof(argv[i + 2]));
  MPI_Finalize();
  return missed;
}
