/* Starts and ends MPI as its argument spells, for the tests that watch a job from outside. Each letter is a step:
     I, F  MPI_Init and MPI_Finalize          w  add up the ranks of MPI_COMM_WORLD
     (, )  open and end a session             s  add up the ranks of the newest session's mpi://WORLD
     a, b  leave an attribute on MPI_COMM_SELF   x  the last rank exits with status 3, and q with status 0 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { words = 50000 };
static int rank, size;

/* Long enough to use every part of the protocol. */
static void add_up(MPI_Comm comm) {
  static int sums[words];
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  for (int k = 0; k < words; k++) sums[k] = rank + k;
  MPI_Allreduce(MPI_IN_PLACE, sums, words, MPI_INT, MPI_SUM, comm);
  if (rank == 0) printf("%d ", sums[words - 1] - size * (words - 1));
}

static void add_up_in(MPI_Session session) {
  MPI_Group group;
  MPI_Comm comm;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "lives", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  add_up(comm);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
}

static int last_words(MPI_Comm comm, int key, void* letter, void* state) {
  (void)comm, (void)state;
  if (rank == 0) printf("%c ", *(const char*)letter);
  add_up(MPI_COMM_WORLD);
  return MPI_Comm_free_keyval(&key);
}

int main(int argc, char** argv) {
  MPI_Session sessions[8];
  int open = 0;
  int key;
  for (char* step = argv[1]; *step != '\0'; step++) {
    if (*step == 'I') MPI_Init(&argc, &argv);
    if (*step == 'F') MPI_Finalize();
    if (*step == '(') MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[open++]);
    if (*step == ')') MPI_Session_finalize(&sessions[--open]);
    if (*step == 'w') add_up(MPI_COMM_WORLD);
    if (*step == 's') add_up_in(sessions[open - 1]);
    if (strchr("ab", *step)) MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_words, &key, NULL);
    if (strchr("ab", *step)) MPI_Comm_set_attr(MPI_COMM_SELF, key, step);
    if (strchr("xq", *step) && rank == size - 1) exit(*step == 'x' ? 3 : 0);
  }
  return 0;
}
