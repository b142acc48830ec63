#include "mpi/coll/collectives.hpp"
#include "mpi/coll/tree.hpp"

namespace weft {

// Binomial tree: receive from the parent, then serve the children, farthest first.
Task bcast(Round round, Buffer data, int root) {
  const BinomialTree tree(round.size(), round.rank(), root);
  if (tree.has_parent()) {
    round.receive(data, tree.parent());
    co_await round;
  }
  for (int child = tree.children() - 1; child >= 0; --child) round.send(data, tree.child(child));
  co_await round;
}

}  // namespace weft
