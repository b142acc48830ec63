#include "mpi/coll/collectives.hpp"

namespace weft {

// Dissemination: after step k, a rank has heard, at first or second hand, from the 2^k ranks before it.
Task barrier(Round round) {
  const int size = round.size();
  for (int distance = 1; distance < size; distance *= 2) {
    round.send({}, (round.rank() + distance) % size);
    round.receive({}, (round.rank() - distance + size) % size);
    co_await round;
  }
}

}  // namespace weft
