// The collectives that work through a hall. They are for blocking calls only, and so are plain functions.
#pragma once

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {

void record_meeting(const Round& round);

WEFT_INLINE Hall& enter(const Round& round, Collective collective, std::size_t bytes) {
  Hall& hall = round.comm().planner->hall();
  hall.begin(round.tag(), collective, bytes);
  if (round.comm().process.recorder) [[unlikely]] {
    record_meeting(round);
  }
  return hall;
}

inline void barrier_on_node(const Round& round) {
  Hall& hall = enter(round, Collective::barrier, 0);
  hall.arrive();
  hall.await_all();
}
void bcast_on_node(const Round& round, const Buffer& data, int root);
// Leaves out the copy of `own` to its place in `all`.
void allgather_on_node(const Round& round, const Buffer& own, const Blocks& all);
// For regular blocks. Leaves out what a rank has for itself. `out` may be `in`.
void alltoall_on_node(const Round& round, const Blocks& out, const Blocks& in);

bool fits_hall(const Reduction& reduction);
void reduce_on_node(const Round& round, const Reduction& reduction, int root);

}  // namespace weft
