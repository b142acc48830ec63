#include "mpi/comm/construct.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/core/process.hpp"

namespace weft {

Ref<Comm> comm_dup(Comm& comm) {
  return make_ref<Comm>(comm.process, comm.group, comm.rank, comm.next_child_context(), comm.errhandler);
}

Ref<Comm> comm_split(Comm& comm, int color, int key) {
  struct Choice {
    Little<std::int32_t> color;
    Little<std::int32_t> key;
  };
  const Context context = comm.next_child_context().derive(color);
  Choice own{color, key};
  std::vector<Choice> choices(comm.size());
  run_collective(comm, allgather, Buffer::of(own), Blocks(Buffer::of(choices.front())));
  if (color == MPI_UNDEFINED) return {};

  std::vector<std::pair<int, int>> order;  // key, then rank in `comm`
  order.reserve(choices.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (choices[rank].color == color) order.emplace_back(choices[rank].key, rank);
  }
  std::ranges::sort(order);
  std::vector<PeerId> members;
  members.reserve(order.size());
  for (const auto& [its_key, rank] : order) members.push_back((*comm.group)[rank]);
  const auto own_rank = static_cast<int>(std::ranges::find(order, std::pair(key, comm.rank)) - order.begin());
  return make_ref<Comm>(comm.process, make_ref<Group>(std::move(members)), own_rank, context, comm.errhandler);
}

void comm_free(Process& process, Owned<Comm, MPI_Comm> comm) {
  if (process.comms.is_predefined(comm.object)) fail(MPI_ERR_COMM, "a predefined communicator cannot be freed");
  comm.free(process.comms);
}

}  // namespace weft
