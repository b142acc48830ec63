/* Does what its argument names, for the tests that watch a job from outside. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int rank, size, value;

/* Rank 1 polls for a message that never comes while rank 0 sends `megabytes` in small messages; then it takes them. */
static void flood(int megabytes) {
  enum { words = 256 };
  static int data[words];
  const int messages = megabytes * 1024;
  for (int k = 0; rank == 0 && k < messages; k++) {
    data[words - 1] = k;
    MPI_Send(data, words, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
  if (rank != 1) return;
  for (int polls = 0; polls < 2000000; polls++) MPI_Iprobe(0, 1, MPI_COMM_WORLD, &value, MPI_STATUS_IGNORE);
  for (int k = 0; k < messages; k++) {
    MPI_Recv(data, words, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (data[words - 1] != k) MPI_Abort(MPI_COMM_WORLD, 3);
  }
}

/* Rank 2 stays outside MPI until a file exists, which rank 0 makes only after a receive that rank 2 has no part in. */
static void absent_peer(const char* signal) {
  enum { messages = 300, bytes = 60000 };
  static char data[bytes];
  static MPI_Request requests[messages];
  FILE* file = NULL;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    for (int k = 0; k < messages; k++) MPI_Isend(data, bytes, MPI_CHAR, 2, 0, MPI_COMM_WORLD, &requests[k]);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 1, 0, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    file = fopen(signal, "w");
    for (int k = 0; k < messages; k++) MPI_Wait(&requests[k], MPI_STATUS_IGNORE);
  }
  if (rank == 1) MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  while (rank == 2 && file == NULL) file = fopen(signal, "r");
  for (int k = 0; rank == 2 && k < messages; k++)
    MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (file != NULL) fclose(file);
}

int main(int argc, char** argv) {
  const char* what = argc > 1 ? argv[1] : "";
  if (strcmp(what, "before-init") == 0) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int is_last = rank == size - 1;
  if (strcmp(what, "init-twice") == 0) MPI_Init(&argc, &argv);
  if (strcmp(what, "bad-rank") == 0 && is_last) MPI_Send(&value, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
  if (strcmp(what, "abort") == 0 && is_last) {
    printf("last words");
    MPI_Abort(MPI_COMM_WORLD, 42);
  }
  if (strcmp(what, "self-is-fatal") == 0) MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  if (strcmp(what, "self-is-fatal") == 0 || strcmp(what, "world-returns") == 0) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Group_size(MPI_GROUP_NULL, &value), &value);
    puts(value == MPI_ERR_GROUP ? "returned" : "wrong class");
  }
  if (strcmp(what, "absent-peer") == 0) absent_peer(argv[2]);
  if (strcmp(what, "flood") == 0) flood(512);
  if (strcmp(what, "freed-send") == 0) {
    static char large[1 << 20] = {7};
    MPI_Request request;
    if (rank == 0) MPI_Isend(large, sizeof large, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 0) MPI_Request_free(&request);
    if (rank == 1) large[0] = 0;
    if (rank == 1) MPI_Recv(large, sizeof large, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) printf("%d\n", large[0]);
  }
  MPI_Finalize();
  if (strcmp(what, "after-finalize") == 0) MPI_Barrier(MPI_COMM_WORLD);
  return 0;
}
