#include <bit>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/tree.hpp"

namespace weft {

// Binomial tree: combine the children's results with one's own, nearest first, and pass that to the parent.
Task reduce(Round round, Reduction reduction, int root) {
  const BinomialTree tree(round.size(), round.rank(), root);
  const bool has_children = tree.children() > 0;
  const Scratch incoming = has_children ? Scratch(round.pool(), reduction.input) : Scratch();
  const Scratch partial = has_children && tree.has_parent() ? Scratch(round.pool(), reduction.input) : Scratch();
  const Buffer& result = tree.has_parent() ? partial.buffer() : reduction.output;
  Buffer so_far = reduction.input;
  for (int child = 0; child < tree.children(); ++child) {
    round.receive(incoming.buffer(), tree.child(child));
    co_await round;
    reduction.reducer.combine(so_far, incoming.buffer(), result);
    so_far = result;
  }
  if (tree.has_parent()) {
    round.send(so_far, tree.parent());
    co_await round;
  } else {
    copy(so_far, result);
  }
}

// Recursive doubling. Partners combine the same two values in the same order, so all ranks get the same bits.
// The ranks beyond a power of two first hand their value to a neighbour, and get the result back at the end.
Task allreduce(Round round, Reduction reduction) {
  const int rank = round.rank();
  const auto players = static_cast<int>(std::bit_floor(static_cast<unsigned>(round.size())));
  const int pairs = round.size() - players;
  const bool is_paired = rank < 2 * pairs;
  if (is_paired && rank % 2 == 0) {
    round.send(reduction.input, rank + 1);
    co_await round;
    round.receive(reduction.output, rank + 1);
    co_await round;
    co_return;
  }
  const Scratch incoming(round.pool(), reduction.input);
  Buffer so_far = reduction.input;
  if (is_paired) {
    round.receive(incoming.buffer(), rank - 1);
    co_await round;
    reduction.reducer.combine(incoming.buffer(), so_far, reduction.output);
    so_far = reduction.output;
  }
  const int place = is_paired ? rank / 2 : rank - pairs;
  for (int distance = 1; distance < players; distance *= 2) {
    const int other = place ^ distance;
    const int partner = other < pairs ? 2 * other + 1 : other + pairs;
    round.send(so_far, partner);
    round.receive(incoming.buffer(), partner);
    co_await round;
    if (partner < rank) {
      reduction.reducer.combine(incoming.buffer(), so_far, reduction.output);
    } else {
      reduction.reducer.combine(so_far, incoming.buffer(), reduction.output);
    }
    so_far = reduction.output;
  }
  copy(so_far, reduction.output);
  if (is_paired) round.send(reduction.output, rank - 1);
  co_await round;
}

}  // namespace weft
