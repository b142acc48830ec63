#include "mpi/coll/collectives.hpp"

namespace weft {

// Each rank sends straight to the root, which alone knows the sizes.
Task gatherv(Round round, Buffer own, Blocks all, int root) {
  if (round.rank() != root) {
    round.send(own, root);
  } else {
    for (int rank = 0; rank < round.size(); ++rank) {
      if (rank != root) round.receive(all[rank], rank);
    }
    if (!own.is_in_place()) round.copy(own, all[root]);
  }
  co_await round;
}

Task gather(Round round, Buffer own, Blocks all, int root) { return gatherv(round, own, all, root); }

Task scatterv(Round round, Blocks all, Buffer own, int root) {
  if (round.rank() != root) {
    round.receive(own, root);
  } else {
    for (int rank = 0; rank < round.size(); ++rank) {
      if (rank != root) round.send(all[rank], rank);
    }
    if (!own.is_in_place()) round.copy(all[root], own);
  }
  co_await round;
}

Task scatter(Round round, Blocks all, Buffer own, int root) { return scatterv(round, all, own, root); }

}  // namespace weft
