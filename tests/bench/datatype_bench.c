/* One-way time of a message of derived datatype between two ranks, for some common shapes.
 *
 *   mpiexec -n 2 datatype_bench */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { memory_bytes = 4 << 20, most_blocks = 8192, batches = 5 };

static int rank;
static unsigned char in[memory_bytes];
static unsigned char out[memory_bytes];

static int ascending(const void* a, const void* b) {
  const double difference = *(const double*)a - *(const double*)b;
  return (difference > 0) - (difference < 0);
}

/* Prints the median batch, and frees the datatype. */
static void measure(const char* shape, int count, MPI_Datatype type) {
  int bytes = 0;
  MPI_Type_commit(&type);
  MPI_Pack_size(count, type, MPI_COMM_WORLD, &bytes);
  const int trips = 1 + 8000000 / (bytes + 4000);
  double seconds[batches];
  for (int batch = 0; batch < batches; ++batch) {
    const double start = MPI_Wtime();
    for (int trip = 0; trip < trips; ++trip) {
      if (rank == 0) MPI_Send(out, count, type, 1, 0, MPI_COMM_WORLD);
      MPI_Recv(in, count, type, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(out, count, type, 0, 0, MPI_COMM_WORLD);
    }
    seconds[batch] = (MPI_Wtime() - start) / trips / 2;
  }
  qsort(seconds, batches, sizeof *seconds, ascending);
  if (rank == 0) printf("%-24s %8d bytes %10.2f us\n", shape, bytes, seconds[batches / 2] * 1e6);
  MPI_Type_free(&type);
}

static MPI_Datatype vector(int count, int length, int stride, MPI_Datatype old) {
  MPI_Datatype type;
  MPI_Type_vector(count, length, stride, old, &type);
  return type;
}

static MPI_Datatype face_of_cube(void) {
  MPI_Datatype type;
  MPI_Type_create_subarray(3, (int[]){64, 64, 64}, (int[]){64, 64, 2}, (int[]){0, 0, 0}, MPI_ORDER_C, MPI_DOUBLE,
                           &type);
  return type;
}

static MPI_Datatype record(void) {
  MPI_Datatype type;
  MPI_Type_create_struct(3, (int[]){3, 1, 1}, (MPI_Aint[]){0, 24, 32},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_INT, MPI_DOUBLE}, &type);
  return type;
}

static MPI_Datatype random_blocks(int longest) {
  static int lengths[most_blocks];
  static int offsets[most_blocks];
  srand(1);
  for (int block = 0, at = 0; block < most_blocks; ++block) {
    offsets[block] = at;
    lengths[block] = 1 + rand() % longest;
    at += lengths[block] + 1 + rand() % 4;
  }
  MPI_Datatype type;
  MPI_Type_indexed(most_blocks, lengths, offsets, MPI_DOUBLE, &type);
  return type;
}

static MPI_Datatype narrow_column(int rows) {
  MPI_Datatype column = vector(rows, 1, rows, MPI_DOUBLE);
  MPI_Datatype type;
  MPI_Type_create_resized(column, 0, sizeof(double), &type);
  MPI_Type_free(&column);
  return type;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (unsigned at = 0; at < memory_bytes; ++at) out[at] = (unsigned char)(at * 2654435761U >> (13 + rank % 2));
  if (rank < 2) {
    measure("every 4th double", 1, vector(65536, 1, 4, MPI_DOUBLE));
    measure("face of a 64^3 cube", 1, face_of_cube());
    measure("36-byte records", 29127, record());
    measure("indexed, 1 double", 1, random_blocks(1));
    measure("indexed, 1 to 8 doubles", 1, random_blocks(8));
    measure("transpose 256 x 256", 256, narrow_column(256));
    measure("transpose 500 x 500", 500, narrow_column(500));
    measure("3-byte blocks", 1, vector(43690, 3, 7, MPI_BYTE));
    measure("13-byte blocks", 1, vector(10082, 13, 27, MPI_BYTE));
    measure("100-byte blocks", 1, vector(1310, 100, 201, MPI_BYTE));
  }
  MPI_Finalize();
  return 0;
}
