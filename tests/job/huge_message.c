/* One message of more than 4 GiB between two ranks. Its blocks overlap in memory on both sides, so that the test needs
 * little; the receiver then keeps the last block, and a tail that must come from beyond 4 GiB. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { block_length = 100003, block_count = 43000, tail_length = 1000 };

int main(void) {
  static unsigned char sent[block_length + tail_length];
  static unsigned char received[block_length + tail_length];
  for (unsigned at = 0; at < sizeof sent; ++at) sent[at] = (unsigned char)(at * 2654435761U >> 24);

  MPI_Init(NULL, NULL);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
  const int lengths[2] = {1, tail_length};
  const MPI_Aint offsets[2] = {0, block_length};
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_vector(block_count, block_length, 0, MPI_BYTE, &parts[0]);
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
    is_wrong = bytes != (MPI_Count)block_count * block_length + tail_length || memcmp(sent, received, sizeof sent) != 0;
    if (is_wrong) fprintf(stderr, "the message, of %lld bytes, is not what was sent\n", (long long)bytes);
  }
  MPI_Type_free(&whole);
  MPI_Type_free(&parts[0]);
  MPI_Finalize();
  return is_wrong;
}
