/* Mistakes that only --check finds, for two ranks or more. The argument names one. A comment that starts with @ labels
 * a line that its report must give. */
#include <mpi.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
enum { large = 100000 };

static int rank;
static int ints[large], more[large];
static float floats[large];
static MPI_Request request, other;

static void wait_for(MPI_Request* pending) { MPI_Wait(pending, MPI_STATUS_IGNORE); /* @wait */ }

static void type_before_receive(void) {
  if (rank == 0) MPI_Isend(ints, 3, MPI_INT, 1, 0, WORLD, &request); /* @early_send */
  MPI_Barrier(WORLD);
  if (rank == 0) wait_for(&request);
  if (rank == 1) MPI_Recv(floats, 3, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE); /* @late_receive */
}

static void type_after_receive(void) {
  if (rank == 1) MPI_Irecv(floats, large, MPI_FLOAT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request); /* @early_receive */
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Send(ints, large, MPI_INT, 1, 0, WORLD); /* @late_send */
  if (rank == 1) wait_for(&request);
}

static void order_of_members(void) {
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {0, 4};
  const MPI_Datatype members[] = {MPI_INT, MPI_FLOAT, MPI_INT};
  MPI_Datatype pair;
  MPI_Type_create_struct(2, lengths, offsets, members + rank % 2, &pair);
  MPI_Type_commit(&pair);
  if (rank == 0) {
    MPI_Send_init(ints, 2, pair, 1, 0, WORLD, &request);
    MPI_Start(&request); /* @pairs_send */
    wait_for(&request);
  } else if (rank == 1) {
    MPI_Message message;
    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(ints, 2, pair, &message, MPI_STATUS_IGNORE); /* @pairs_receive */
  }
}

static void too_long(void) {
  if (rank == 0) MPI_Send(ints, 4, MPI_INT, 1, 0, WORLD);                    /* @long_send */
  if (rank == 1) MPI_Recv(ints, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE); /* @short_receive */
}

static void not_ready(void) {
  if (rank == 0) MPI_Rsend(ints, 1, MPI_INT, 1, 0, WORLD);  /* @ready_send */
  if (rank == 1) MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE); /* @probe */
}

static void needs_buffering(void) {
  if (rank > 1) return;
  MPI_Send(ints, 1, MPI_INT, 1 - rank, 0, WORLD); /* @first_send */
  MPI_Recv(more, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
}

static void kinds(void) {
  if (rank == 0) MPI_Bcast(ints, 1, MPI_INT, 0, WORLD);                 /* @bcast */
  if (rank != 0) MPI_Reduce(ints, more, 1, MPI_INT, MPI_SUM, 0, WORLD); /* @reduce */
}

static void skipped(void) {
  if (rank == 0) MPI_Bcast(ints, 1, MPI_INT, 0, WORLD); /* @lone_bcast */
}

static void roots(void) { MPI_Bcast(ints, 1, MPI_INT, rank == 1, WORLD); /* @roots */ }

static void operations(void) {
  MPI_Iallreduce(ints, more, 1, MPI_INT, rank == 1 ? MPI_MAX : MPI_SUM, WORLD, &request); /* @operations */
  wait_for(&request);
}

static void amounts(void) { MPI_Gather(ints, rank == 1 ? 1 : 2, MPI_INT, more, 2, MPI_INT, 0, WORLD); /* @amounts */ }

static void collective_types(void) {
  MPI_Alltoall(ints, 1, MPI_INT, floats, 1, rank == 1 ? MPI_FLOAT : MPI_INT, WORLD); /* @alltoall */
}

static void changed_send(void) {
  if (rank == 1) MPI_Recv(ints, large, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank != 0) return;
  MPI_Isend(ints, large, MPI_INT, 1, 0, WORLD, &request); /* @changed_send */
  ints[large - 1] = 1;
  wait_for(&request);
}

static void changed_receive(void) {
  if (rank == 1) MPI_Irecv(ints, 2, MPI_INT, 0, 0, WORLD, &request); /* @changed_receive */
  if (rank == 0) MPI_Ssend(ints, 2, MPI_INT, 1, 0, WORLD);
  MPI_Barrier(WORLD);
  ints[1] = 1;
  if (rank == 1) wait_for(&request);
}

static void overlap(void) {
  if (rank != 0) return;
  MPI_Irecv(ints, 4, MPI_INT, 1, 0, WORLD, &request);   /* @first_room */
  MPI_Irecv(ints + 3, 4, MPI_INT, 1, 1, WORLD, &other); /* @second_room */
}

static void receive_over_send(void) {
  if (rank > 1) return;
  ints[0] = rank;
  if (rank == 1) MPI_Sendrecv(ints, 1, MPI_INT, 0, 0, more, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) return;
  MPI_Isend(ints, 1, MPI_INT, 1, 0, WORLD, &request);         /* @overwritten */
  MPI_Recv(ints, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE); /* @overwriter */
}

static void send_two_values(void) {
  MPI_Barrier(WORLD);
  for (int value = 1; rank == 1 && value <= 2; value++) MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
  if (rank == 0) wait_for(&request);
  if (rank == 0) wait_for(&other);
}

static void one_room(void) {
  if (rank == 0) MPI_Irecv(ints, 1, MPI_INT, 1, 0, WORLD, &request); /* @one_room */
  if (rank == 0) MPI_Irecv(ints, 1, MPI_INT, 1, 0, WORLD, &other);   /* @same_room */
  send_two_values();
}

static void drain(void) {
  for (int turn = 0; rank == 0 && turn < 2; turn++) {
    MPI_Irecv(ints, 1, MPI_INT, 1, 0, WORLD, turn == 0 ? &request : &other); /* @drain */
  }
  send_two_values();
}

static void gathered_twice(void) {
  const int counts[] = {2, 2}, offsets[] = {0, 1};
  MPI_Gatherv(ints, 2, MPI_INT, more, counts, offsets, MPI_INT, 0, WORLD); /* @gatherv */
}

static void swapped_twice(void) {
  const int counts[] = {2, 2}, offsets[] = {0, 1};
  MPI_Alltoallv(ints, counts, offsets, MPI_INT, more, counts, offsets, MPI_INT, WORLD); /* @alltoallv */
}

static void overlap_in_call(void) {
  if (rank != 0) return;
  MPI_Sendrecv(ints, 2, MPI_INT, 0, 0, ints + 1, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE); /* @sendrecv */
}

static void overrun(void) {
  int two[2];
  if (rank == 0) MPI_Send(ints, 1, MPI_INT, 1, 0, WORLD);
  if (rank == 1) MPI_Recv(two, 3, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE); /* @overrun */
}

static void lost_request(void) {
  for (int tag = 0; tag < 3; tag++) {
    if (rank == 0) MPI_Isend(ints, 1, MPI_INT, 1, tag, WORLD, &request); /* @lost */
    if (rank == 1) MPI_Recv(ints, 1, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 0) wait_for(&request);
}

static void unreceived(void) {
  MPI_Buffer_attach(more, 1000);
  if (rank == 0) MPI_Bsend(ints, 1, MPI_INT, 1, 7, WORLD); /* @unreceived */
}

static MPI_Win window_of_ints(void) {
  MPI_Win window;
  MPI_Win_create(ints, sizeof ints, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  return window;
}

static void two_puts(void) {
  const MPI_Win window = window_of_ints();
  MPI_Win_fence(0, window);
  if (rank < 2) MPI_Put(&rank, 1, MPI_INT, 0, 2, 1, MPI_INT, window); /* @puts */
  MPI_Win_fence(0, window);
}

static void put_and_get(void) {
  const MPI_Win window = window_of_ints();
  if (rank != 0) return;
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
  MPI_Put(more, 2, MPI_INT, 1, 0, 2, MPI_INT, window);     /* @put */
  MPI_Get(more + 2, 1, MPI_INT, 1, 1, 1, MPI_INT, window); /* @get */
  MPI_Win_unlock(1, window);
}

static void put_and_accumulate(void) {
  const MPI_Win window = window_of_ints();
  MPI_Group all;
  MPI_Comm_group(WORLD, &all);
  MPI_Win_post(all, 0, window);
  MPI_Win_start(all, 0, window);
  if (rank == 0) MPI_Put(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window);                 /* @started_put */
  if (rank == 1) MPI_Accumulate(more, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_SUM, window); /* @accumulate */
  MPI_Win_complete(window);
  MPI_Win_wait(window);
}

static void changed_origin(void) {
  const MPI_Win window = window_of_ints();
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window); /* @changed_put */
  more[0] = 1;
  MPI_Win_fence(0, window); /* @closing_fence */
}

static void one_sided_types(void) {
  const MPI_Win window = window_of_ints();
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(floats, 1, MPI_FLOAT, 1, 0, 1, MPI_INT, window); /* @float_put */
  MPI_Win_fence(0, window);
}

static void broken_promise(void) {
  const MPI_Win window = window_of_ints();
  MPI_Win_fence(MPI_MODE_NOPUT, window);                              /* @promise */
  if (rank == 0) MPI_Put(more, 1, MPI_INT, 1, 0, 1, MPI_INT, window); /* @unwanted_put */
  MPI_Win_fence(0, window);
}

static void unfreed(void) {
  MPI_Comm kept, freed;
  MPI_Comm_dup(WORLD, &kept); /* @kept */
  MPI_Comm_dup(WORLD, &freed);
  MPI_Comm_free(&freed);
}

#define SCENE(name) {#name, name}
static const struct {
  const char* name;
  void (*play)(void);
} scenes[] = {
    SCENE(type_before_receive),
    SCENE(type_after_receive),
    SCENE(order_of_members),
    SCENE(too_long),
    SCENE(not_ready),
    SCENE(needs_buffering),
    SCENE(kinds),
    SCENE(skipped),
    SCENE(roots),
    SCENE(operations),
    SCENE(amounts),
    SCENE(collective_types),
    SCENE(changed_send),
    SCENE(changed_receive),
    SCENE(overlap),
    SCENE(overlap_in_call),
    SCENE(lost_request),
    SCENE(unreceived),
    SCENE(two_puts),
    SCENE(put_and_get),
    SCENE(put_and_accumulate),
    SCENE(changed_origin),
    SCENE(one_sided_types),
    SCENE(broken_promise),
    SCENE(unfreed),
    SCENE(overrun),
    SCENE(receive_over_send),
    SCENE(one_room),
    SCENE(drain),
    SCENE(gathered_twice),
    SCENE(swapped_twice),
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  for (size_t index = 0; index < sizeof scenes / sizeof *scenes; index++) {
    if (argc == 2 && strcmp(argv[1], scenes[index].name) == 0) scenes[index].play();
  }
  MPI_Finalize(); /* @finalize */
  return 0;
}
