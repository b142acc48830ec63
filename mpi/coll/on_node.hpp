// The collectives that work through a hall. They are for blocking calls only, and so are plain functions.
#pragma once

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/hall.hpp"

namespace weft {

inline void barrier_on_node(Hall& hall) {
  hall.arrive();
  hall.await_all();
}
void bcast_on_node(Hall& hall, const Buffer& data, int root);
// Leaves out the copy of `own` to its place in `all`.
void allgather_on_node(Hall& hall, const Buffer& own, const Blocks& all);
// For regular blocks. Leaves out what a rank has for itself. `out` may be `in`.
void alltoall_on_node(Hall& hall, const Blocks& out, const Blocks& in);

bool fits_hall(const Reduction& reduction);
void reduce_on_node(Hall& hall, const Reduction& reduction, bool wants_result);

}  // namespace weft
