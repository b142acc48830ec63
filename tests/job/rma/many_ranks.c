/* A window with too many ranks for each to keep every other's size, unit and address. */
#include <mpi.h>
#include <stdio.h>

enum { most_words = 7 };

static int words_of(int rank) { return 1 + rank % most_words; }

int main(int argc, char** argv) {
  int rank, size, error_class;
  int words[most_words] = {0};
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Win_create(words, words_of(rank) * (MPI_Aint)sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);

  const int target = size - 1 - rank;
  MPI_Win_lock_all(0, win);
  MPI_Put(&rank, 1, MPI_INT, target, words_of(target) - 1, 1, MPI_INT, win);
  MPI_Error_class(MPI_Put(&rank, 1, MPI_INT, target, words_of(target), 1, MPI_INT, win), &error_class);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);

  if (error_class != MPI_ERR_RMA_RANGE || words[words_of(rank) - 1] != target) {
    fprintf(stderr, "rank %d got %d and error class %d\n", rank, words[words_of(rank) - 1], error_class);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return 0;
}
