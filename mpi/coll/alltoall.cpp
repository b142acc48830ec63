#include "mpi/coll/collectives.hpp"

namespace weft {

// Pairwise: in step k, the ranks whose sum is k modulo the size swap their blocks.
Task alltoall(Round round, Blocks out, Blocks in) {
  const int size = round.size();
  for (int step = 0; step < size; ++step) {
    const int partner = (step - round.rank() + size) % size;
    if (partner == round.rank()) {
      if (!out.is_in_place()) round.copy(out[partner], in[partner]);
      continue;
    }
    const Scratch saved = out.is_in_place() ? Scratch::packed_copy(round.pool(), in[partner]) : Scratch();
    round.send(out.is_in_place() ? saved.buffer() : out[partner], partner);
    round.receive(in[partner], partner);
    co_await round;
  }
}

}  // namespace weft
