#include "mpi/coll/collectives.hpp"

namespace weft {

// Ring: each block travels once around.
Task allgather(Round round, Buffer own, Blocks all) {
  const int size = round.size();
  const int rank = round.rank();
  if (!own.is_in_place()) round.copy(own, all[rank]);
  for (int step = 0; step < size - 1; ++step) {
    round.send(all[(rank - step + size) % size], (rank + 1) % size);
    round.receive(all[(rank - step - 1 + size) % size], (rank - 1 + size) % size);
    co_await round;
  }
}

}  // namespace weft
