/* A program in the style of the first MPI textbooks, in strict C89. It exits with the line of the first wrong result.
 */
#include <mpi.h>

#define CHECK(condition) \
  if (!(condition)) MPI_Abort(MPI_COMM_WORLD, __LINE__)

int main(int argc, char** argv) {
  int values[6] = {0, 1, 2, 3, 4, 5}, received[2] = {0, 0}, lengths[3] = {1, 1, 1}, count;
  MPI_Aint places[3], first, second, bound;
  MPI_Datatype types[3], spaced, vector;
  MPI_Errhandler handler;
  MPI_Status status, copy;
  MPI_Fint fortran_status[MPI_F_STATUS_SIZE];
  MPI_Init(&argc, &argv);

  MPI_Address(&values[0], &first);
  MPI_Address(&values[3], &second);
  types[0] = MPI_UB, places[0] = second - first;
  types[1] = MPI_INT, places[1] = sizeof(int);
  types[2] = MPI_LB, places[2] = 0;
  MPI_Type_struct(3, lengths, places, types, &spaced);
  MPI_Type_commit(&spaced);
  MPI_Sendrecv(values, 2, spaced, 0, 9, received, 2, MPI_INT, 0, 9, MPI_COMM_SELF, &status);
  CHECK(received[0] == 1 && received[1] == 4);
  MPI_Type_free(&spaced);

  MPI_Type_struct(2, lengths, places, types, &spaced);
  MPI_Type_lb(spaced, &bound);
  CHECK(bound == places[1]);
  MPI_Type_ub(spaced, &bound);
  CHECK(bound == places[0]);
  MPI_Type_free(&spaced);

  MPI_Type_hvector(2, 1, 16, MPI_CHAR, &vector);
  MPI_Type_extent(MPI_Type_f2c(MPI_Type_c2f(vector)), &bound);
  CHECK(bound == 17);
  MPI_Type_free(&vector);

  MPI_Status_c2f(&status, fortran_status);
  MPI_Status_f2c(fortran_status, &copy);
  MPI_Get_count(&copy, MPI_INT, &count);
  CHECK(fortran_status[MPI_F_TAG] == 9 && count == 2);

  MPI_Errhandler_set(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Errhandler_get(MPI_COMM_WORLD, &handler);
  CHECK(handler == MPI_ERRORS_RETURN);
  return MPI_Finalize();
}
