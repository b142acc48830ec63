/* Solves a dense system of linear equations by Gauss-Jordan elimination. The rows are dealt out to the ranks in turn.
 * In each step the owner of one row broadcasts it, and every rank clears that row's unknown from its own rows, so the
 * time depends on the network's broadcast.
 *
 * The right-hand side is made from a known solution, so the program can check each unknown.
 *
 *   mpicc -O2 solver.c -o solver -lm && mpiexec -n 4 ./solver [EQUATIONS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The diagonal outweighs the rest of its row, so elimination needs no pivoting. */
static double coefficient(int n, int row, int column) {
  return row == column ? n : sin(1.0 + row + 0.7 * row * column);
}

static double solution(int unknown) { return 1 + unknown % 7; }

/* A row has n coefficients and then its right-hand side. */
static void make_row(int n, int row, double* cells) {
  cells[n] = 0;
  for (int column = 0; column < n; column++) {
    cells[column] = coefficient(n, row, column);
    cells[n] += cells[column] * solution(column);
  }
}

/* Equation i is row i / size of rank i % size. The columns before `step` are done with, and are not sent. */
static void eliminate(int n, int rank, int size, double* rows, double* pivot) {
  const size_t width = (size_t)n + 1;
  for (int step = 0; step < n; step++) {
    if (step % size == rank) memcpy(pivot, rows + step / size * width, width * sizeof(double));
    MPI_Bcast(pivot + step, n + 1 - step, MPI_DOUBLE, step % size, MPI_COMM_WORLD);
    for (int equation = rank; equation < n; equation += size) {
      if (equation == step) continue;
      double* row = rows + equation / size * width;
      const double factor = row[step] / pivot[step];
      for (int column = step; column <= n; column++) row[column] -= factor * pivot[column];
    }
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int n = argc > 1 ? atoi(argv[1]) : 128;
  if (n < 1 || n > 100000) {
    if (rank == 0) fprintf(stderr, "usage: solver [EQUATIONS], from 1 to 100000\n");
    MPI_Finalize();
    return 2;
  }

  const size_t width = (size_t)n + 1;
  double* pivot = calloc((size_t)(n / size + 2) * width, sizeof(double));
  if (pivot == NULL) {
    fprintf(stderr, "solver: not enough memory\n");
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
  double* rows = pivot + width;
  for (int equation = rank; equation < n; equation += size) make_row(n, equation, rows + equation / size * width);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  eliminate(n, rank, size, rows, pivot);
  double seconds = MPI_Wtime() - start;

  int wrong = 0;
  for (int equation = rank; equation < n; equation += size) {
    const double* row = rows + equation / size * width;
    if (!(fabs(row[n] / row[equation] - solution(equation)) < 1e-9)) wrong++;
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("solver: %d ranks, %d equations, %.6f s, answer %s\n", size, n, seconds, wrong == 0 ? "correct" : "WRONG");
  }
  free(pivot);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
