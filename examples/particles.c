/* Sums the pull of gravity between every pair of particles. Each rank owns a share of them. The shares travel once
 * around a ring of the ranks, and each rank works on one share while the next is on its way. All ranks send at the same
 * time, which suits a switch and not a shared cable.
 *
 * Any rank can work out where any particle is, so the program can check each force against a plain sum.
 *
 *   mpicc -O2 particles.c -o particles -lm && mpiexec -n 4 ./particles [PARTICLES] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double position[3], mass;
} Particle;

typedef struct {
  double along[3];
} Force;

enum { doubles_per_particle = 4 };

static Particle particle(int number) {
  const Particle made = {{sin(1.1 * number), sin(2.3 * number + 1), sin(3.7 * number + 2)}, 1 + number % 3};
  return made;
}

/* The softening keeps close pairs finite, and makes a particle's pull on itself zero. */
static void add_pull(Force* force, const Particle* on, const Particle* from) {
  double apart[3], square = 0.01;
  for (int axis = 0; axis < 3; axis++) {
    apart[axis] = from->position[axis] - on->position[axis];
    square += apart[axis] * apart[axis];
  }
  const double strength = on->mass * from->mass / (square * sqrt(square));
  for (int axis = 0; axis < 3; axis++) force->along[axis] += strength * apart[axis];
}

static int first_of(int total, int rank, int size) { return (int)((long long)total * rank / size); }
static int share_of(int total, int rank, int size) {
  return first_of(total, rank + 1, size) - first_of(total, rank, size);
}

/* `here` and `coming` each have room for the largest share. */
static void sum_forces(int total, int rank, int size, const Particle* own, Force* forces, Particle* here,
                       Particle* coming) {
  const int count = share_of(total, rank, size);
  memcpy(here, own, (size_t)count * sizeof(Particle));
  for (int step = 0; step < size; step++) {
    const int visitors = share_of(total, (rank - step + size) % size, size);
    const int is_last = step == size - 1;
    MPI_Request requests[2];
    MPI_Irecv(coming, (total / size + 1) * doubles_per_particle, MPI_DOUBLE,
              is_last ? MPI_PROC_NULL : (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(here, visitors * doubles_per_particle, MPI_DOUBLE, is_last ? MPI_PROC_NULL : (rank + 1) % size, 0,
              MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < visitors; j++) add_pull(&forces[i], &own[i], &here[j]);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    Particle* done = here;
    here = coming;
    coming = done;
  }
}

static int count_wrong_forces(int total, int count, const Particle* own, Force* forces) {
  for (int number = 0; number < total; number++) {
    Particle opposite = particle(number);
    opposite.mass = -opposite.mass;
    for (int i = 0; i < count; i++) add_pull(&forces[i], &own[i], &opposite);
  }
  int wrong = 0;
  for (int i = 0; i < count; i++) {
    const double* rest = forces[i].along;
    if (!(fabs(rest[0]) + fabs(rest[1]) + fabs(rest[2]) < 1e-10 * total)) wrong++;
  }
  return wrong;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int total = argc > 1 ? atoi(argv[1]) : 1024;
  if (total < 1 || total > 10000000) {
    if (rank == 0) fprintf(stderr, "usage: particles [PARTICLES], from 1 to 10000000\n");
    MPI_Finalize();
    return 2;
  }

  const int count = share_of(total, rank, size);
  const size_t room = (size_t)(total / size) + 1;
  Particle* own = calloc(3 * room, sizeof(Particle));
  Force* forces = calloc(room, sizeof(Force));
  if (own == NULL || forces == NULL) {
    fprintf(stderr, "particles: not enough memory\n");
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (int i = 0; i < count; i++) own[i] = particle(first_of(total, rank, size) + i);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  sum_forces(total, rank, size, own, forces, own + room, own + 2 * room);
  double seconds = MPI_Wtime() - start;

  int wrong = count_wrong_forces(total, count, own, forces);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("particles: %d ranks, %d particles, %.6f s, answer %s\n", size, total, seconds,
           wrong == 0 ? "correct" : "WRONG");
  }
  free(own);
  free(forces);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
