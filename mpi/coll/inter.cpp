// Rank 0 of each group speaks for it, and the rest is a collective within the group.
#include "mpi/coll/inter.hpp"

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/patterns.hpp"

namespace weft {

Task barrier_between(Round round) {
  const Round side = round.own_side();
  const Task arrival = barrier(side);
  co_await arrival;
  if (round.rank() == 0) {
    round.send({}, 0);
    round.receive({}, 0);
    co_await round;
  }
  const Task release = barrier(side);
  co_await release;
}

Task bcast_between(Round round, Buffer data, int root) {
  if (root == MPI_PROC_NULL) co_return;
  if (root == MPI_ROOT) {
    round.send(data, 0);
    co_await round;
    co_return;
  }
  if (round.rank() == 0) round.receive(data, root);
  co_await round;
  const Task spreading = bcast(round.own_side(), data, 0);
  co_await spreading;
}

// A group does not know the sizes of its own blocks, so they go straight to the other group's rank 0.
Task allgather_between(Round round, Buffer own, Blocks all) {
  round.send(own, 0);
  for (int rank = 0; round.rank() == 0 && rank < round.peers(); ++rank) round.receive(all[rank], rank);
  co_await round;
  const PackedBlocks packed(round.pool(), all, round.peers());
  for (int rank = 0; round.rank() == 0 && rank < round.peers(); ++rank) packed.pack(rank);
  const Task spreading = bcast(round.own_side(), packed.pieces().whole(), 0);
  co_await spreading;
  if (round.rank() != 0) packed.unpack_all_but(nobody);
}

Task reduce_between(Round round, Reduction reduction, int root) {
  if (root == MPI_PROC_NULL) co_return;
  if (root == MPI_ROOT) {
    round.receive(reduction.output, 0);
    co_await round;
    co_return;
  }
  const Scratch result = round.rank() == 0 ? Scratch(round.pool(), reduction.input) : Scratch();
  reduction.output = result.buffer();
  const Task reducing = reduce(round.own_side(), reduction, 0);
  co_await reducing;
  if (round.rank() == 0) round.send(result.buffer(), root);
  co_await round;
}

Task swap_reductions(Round round, Reduction reduction) {
  const Buffer theirs = reduction.output;
  const Scratch ours = round.rank() == 0 ? Scratch(round.pool(), reduction.input) : Scratch();
  reduction.output = ours.buffer();
  const Task reducing = reduce(round.own_side(), reduction, 0);
  co_await reducing;
  if (round.rank() != 0) co_return;
  round.send(ours.buffer(), 0);
  round.receive(theirs, 0);
  co_await round;
}

Task allreduce_between(Round round, Reduction reduction) {
  const Task swapping = swap_reductions(round, reduction);
  co_await swapping;
  const Task spreading = bcast(round.own_side(), reduction.output, 0);
  co_await spreading;
}

}  // namespace weft
