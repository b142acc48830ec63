#include "mpi/coll/collectives.hpp"
#include "mpi/coll/inter.hpp"
#include "mpi/coll/on_node.hpp"
#include "mpi/coll/patterns.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// All of these start with each rank's own block in its place.

Task allgather_packed(Round round, Blocks all) {
  const PackedBlocks packed(round.pool(), all, round.size());
  packed.pack(round.rank());
  const Task spreading = spread_by_bruck<const Pieces&>(round, packed.pieces());
  co_await spreading;
  packed.unpack_all_but(round.rank());
}

Task allgather_node_aware(Round round, Blocks all) {
  const Round node = round.node(node_size(round));
  const Buffer own = all[round.rank()];
  const Task gathering = gather(node, own, Blocks(own), 0);
  co_await gathering;
  if (node.rank() == 0) {
    const Task swapping = allgather(round.leaders(node.size()), Buffer::in_place(), Blocks(all.range(0, node.size())));
    co_await swapping;
  }
  const Task spreading = bcast(node, all.range(0, round.size()), 0);
  co_await spreading;
}

Load load_of(const Blocks& all, int size) {
  if (all.is_regular()) return {all[0].bytes()};
  std::size_t total = 0;
  for (int rank = 0; rank < size; ++rank) total += all[rank].bytes();
  return Load{(total + size - 1) / size}.without(Algorithm::node_aware);
}

}  // namespace

Task allgather(const Round& round, const Buffer& own, const Blocks& all) {
  if (round.is_inter()) return allgather_between(round, own, all);
  const Buffer place = all[round.rank()];
  if (!own.is_in_place()) round.copy(own, place);
  const Load load = load_of(all, round.size());
  if (round.size() == 1 || load.bytes == 0) return {};
  switch (choose(round, Collective::allgather, load)) {
    case Algorithm::on_node: allgather_on_node(round, own.is_in_place() ? place : own, all); return {};
    case Algorithm::direct:
      return exchange_directly(round, [place](int /*to*/) { return place; }, [all](int from) { return all[from]; });
    case Algorithm::ring: return spread_by_ring(round, all);
    case Algorithm::node_aware: return allgather_node_aware(round, all);
    default: return all.is_regular() ? spread_by_bruck(round, all) : allgather_packed(round, all);
  }
}

}  // namespace weft
