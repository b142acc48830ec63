#include "mpi/core/farewell.hpp"

namespace weft {

Task farewell(Round round, bool* keeps_device) {
  const int size = round.size();
  for (int distance = 1; distance < size; distance *= 2) {
    bool heard = false;
    round.send(Buffer::of(*keeps_device), (round.rank() + distance) % size);
    round.receive(Buffer::of(heard), (round.rank() - distance + size) % size);
    co_await round;
    *keeps_device = *keeps_device || heard;
  }
  if (!*keeps_device) co_return;
  // These answers need none themselves: each goes on a link that its receiver has opened and is waiting on.
  for (int distance = 1; distance < size; distance *= 2) {
    round.send({}, (round.rank() - distance + size) % size);
    round.receive({}, (round.rank() + distance) % size);
  }
  co_await round;
}

}  // namespace weft
