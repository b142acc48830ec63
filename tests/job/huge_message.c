/* One message of more than 4 GiB between two ranks. Its blocks overlap in memory on both sides, so that the test needs
 * little; the receiver then keeps the last block, and a tail that must come from beyond 4 GiB. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK = 100003, BLOCKS = 43000, TAIL = 1000 };

int main(void) {
  static unsigned char sent[BLOCK + TAIL];
  static unsigned char received[BLOCK + TAIL];
  for (unsigned at = 0; at < sizeof sent; ++at) sent[at] = (unsigned char)(at * 2654435761U >> 24);

  MPI_Init(NULL, NULL);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
  const int lengths[2] = {1, TAIL};
  const MPI_Aint offsets[2] = {0, BLOCK};
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_vector(BLOCKS, BLOCK, 0, MPI_BYTE, &parts[0]);
  MPI_Type_create_struct(2, lengths, offsets, parts, &whole);
  MPI_Type_commit(&whole);

  int is_wrong = 0;
  if (rank == 0) {
    MPI_Send(sent, 1, whole, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Status status;
    MPI_Count bytes = 0;
    MPI_Recv(received, 1, whole, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Get_elements_c(&status, whole, &bytes);
    is_wrong = bytes != (MPI_Count)BLOCKS * BLOCK + TAIL || memcmp(sent, received, sizeof sent) != 0;
    if (is_wrong) fprintf(stderr, "the message, of %lld bytes, is not what was sent\n", (long long)bytes);
  }
  MPI_Type_free(&whole);
  MPI_Type_free(&parts[0]);
  MPI_Finalize();
  return is_wrong;
}
