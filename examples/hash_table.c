/* A hash table spread over all PEs, in OpenSHMEM. Each PE counts occurrences of keys that it makes up, in slots that
   may lie on any PE. The owner of a slot takes no part: a compare-and-swap claims it, and an atomic add counts.

     oshcc hash_table.c -o hash_table && oshrun -n 4 ./hash_table [INSERTIONS PER PE] */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  uint64_t key; /* 0 while the slot is empty */
  uint64_t count;
} Slot;

static Slot* slots;
static uint64_t slots_per_pe;

/* Finds the key's slot, or claims the first empty one after its place. */
static Slot* slot_for(uint64_t key, int* owner) {
  const uint64_t all_slots = slots_per_pe * (uint64_t)shmem_n_pes();
  for (uint64_t place = (key * 0x9e3779b97f4a7c15U >> 20) % all_slots;; place = (place + 1) % all_slots) {
    Slot* slot = &slots[place % slots_per_pe];
    *owner = (int)(place / slots_per_pe);
    const uint64_t found = shmem_uint64_atomic_compare_swap(&slot->key, 0, key, *owner);
    if (found == 0 || found == key) return slot;
  }
}

int main(int argc, char** argv) {
  shmem_init();
  const uint64_t me = (uint64_t)shmem_my_pe();
  const uint64_t pes = (uint64_t)shmem_n_pes();
  const long asked = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
  const uint64_t insertions = asked > 0 ? (uint64_t)asked : 1;
  slots_per_pe = 2 * insertions;
  slots = shmem_calloc(slots_per_pe, sizeof(Slot));
  if (slots == NULL) {
    fputs("There is no memory for the table\n", stderr);
    shmem_global_exit(1);
  }

  /* PE p inserts the keys p + 1 to p + insertions, so neighbours contend for most of theirs. */
  int owner = 0;
  for (uint64_t key = me + 1; key <= me + insertions; key++) {
    Slot* slot = slot_for(key, &owner);
    shmem_uint64_atomic_inc(&slot->count, owner);
  }
  shmem_barrier_all();

  static int wrong;
  for (uint64_t key = me + 1; key <= me + insertions; key++) {
    const uint64_t first_pe = key > insertions ? key - insertions : 0;
    const uint64_t expected = (key < pes ? key : pes) - first_pe;
    const Slot* slot = slot_for(key, &owner);
    wrong += shmem_uint64_g(&slot->count, owner) != expected;
  }
  shmem_int_sum_reduce(SHMEM_TEAM_WORLD, &wrong, &wrong, 1);
  if (me == 0) {
    printf("%d PEs counted %.0f keys: answer %s\n", (int)pes, (double)(pes + insertions - 1),
           wrong ? "WRONG" : "correct");
  }
  shmem_free(slots);
  shmem_finalize();
  return wrong != 0;
}
