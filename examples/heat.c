/* Heat spreads through a square plate whose edges are held at zero. Each rank owns a band of rows, and before every
 * step swaps its outer rows with its neighbours.
 *
 * The plate starts as a product of two sine waves. Every step shrinks such a shape by a known factor and changes
 * nothing else, so the program can check each cell of its answer.
 *
 *   mpicc -O2 heat.c -o heat -lm && mpiexec -n 4 ./heat [CELLS_A_SIDE [STEPS]] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const double pi = 3.14159265358979323846;
static const double rate = 0.2; /* stable up to 0.25 */
static const int waves_down = 3, waves_across = 2;

/* Rows 1 to `rows` are this rank's. Rows 0 and rows + 1 mirror the neighbours', and a border column lies on each side.
 */
typedef struct {
  int side, first_row, rows;
  double *now, *next;
} Band;

static double* row_of(const Band* band, double* cells, int row) { return cells + (size_t)row * (band->side + 2); }

static double first_temperature(const Band* band, int row, int column) {
  const double angle = pi / (band->side + 1);
  return sin(waves_down * angle * (band->first_row + row)) * sin(waves_across * angle * column);
}

static Band make_band(int side, int rank, int size) {
  Band band = {side, (int)((long long)side * rank / size), 0, NULL, NULL};
  band.rows = (int)((long long)side * (rank + 1) / size) - band.first_row;
  band.now = calloc((size_t)(band.rows + 2) * (side + 2), sizeof(double));
  band.next = calloc((size_t)(band.rows + 2) * (side + 2), sizeof(double));
  if (band.now == NULL || band.next == NULL) {
    fprintf(stderr, "heat: not enough memory\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (int row = 1; row <= band.rows; row++) {
    for (int column = 1; column <= side; column++) {
      row_of(&band, band.now, row)[column] = first_temperature(&band, row, column);
    }
  }
  return band;
}

static void swap_rows(const Band* band, int above, int below) {
  const int width = band->side + 2;
  MPI_Request requests[4];
  MPI_Irecv(row_of(band, band->now, 0), width, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(row_of(band, band->now, band->rows + 1), width, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(row_of(band, band->now, 1), width, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(row_of(band, band->now, band->rows), width, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void step(Band* band) {
  for (int row = 1; row <= band->rows; row++) {
    const double* up = row_of(band, band->now, row - 1);
    const double* here = row_of(band, band->now, row);
    const double* down = row_of(band, band->now, row + 1);
    double* next = row_of(band, band->next, row);
    for (int x = 1; x <= band->side; x++) {
      next[x] = here[x] + rate * (up[x] + down[x] + here[x - 1] + here[x + 1] - 4 * here[x]);
    }
  }
  double* old = band->now;
  band->now = band->next;
  band->next = old;
}

static long count_wrong_cells(const Band* band, int steps) {
  const double angle = pi / (band->side + 1);
  const double shrunk = pow(1 + rate * (2 * cos(waves_down * angle) + 2 * cos(waves_across * angle) - 4), steps);
  long wrong = 0;
  for (int row = 1; row <= band->rows; row++) {
    for (int column = 1; column <= band->side; column++) {
      const double error = row_of(band, band->now, row)[column] - shrunk * first_temperature(band, row, column);
      if (!(fabs(error) < 1e-10)) wrong++;
    }
  }
  return wrong;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int side = argc > 1 ? atoi(argv[1]) : 512;
  const int steps = argc > 2 ? atoi(argv[2]) : 200;
  if (side < size || steps < 1) {
    if (rank == 0) fprintf(stderr, "usage: heat [CELLS_A_SIDE [STEPS]], with a row for each rank and 1 step or more\n");
    MPI_Finalize();
    return 2;
  }

  Band band = make_band(side, rank, size);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int done = 0; done < steps; done++) {
    swap_rows(&band, rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < size - 1 ? rank + 1 : MPI_PROC_NULL);
    step(&band);
  }
  double seconds = MPI_Wtime() - start;
  long wrong = count_wrong_cells(&band, steps);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("heat: %d ranks, %d x %d cells, %d steps, %.6f s, answer %s\n", size, side, side, steps, seconds,
           wrong == 0 ? "correct" : "WRONG");
  }
  free(band.now);
  free(band.next);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
