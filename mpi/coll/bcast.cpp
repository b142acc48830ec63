#include "mpi/coll/collectives.hpp"
#include "mpi/coll/hardware.hpp"
#include "mpi/coll/inter.hpp"
#include "mpi/coll/on_node.hpp"
#include "mpi/coll/patterns.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

Task bcast_direct(Round round, Buffer data, int root) {
  if (round.rank() != root) round.receive(data, root);
  for (int distance = 1; round.rank() == root && distance < round.size(); ++distance) {
    round.send(data, round.after(distance));
  }
  co_await round;
}

// Binomial tree: receive from the parent, then serve the children, farthest first.
Task bcast_binomial(Round round, Buffer data, int root) {
  const BinomialTree tree(round.size(), round.rank(), root);
  if (tree.has_parent()) {
    round.receive(data, tree.parent());
    co_await round;
  }
  for (int child = tree.children() - 1; child >= 0; --child) round.send(data, tree.child(child));
  co_await round;
}

// The root deals the data out, and all then gather it. The ranks' datatypes may differ, so the cuts are in bytes.
Task bcast_in_pieces(Round round, Buffer data, int root, bool by_ring) {
  const Scratch packed = data.is_dense() ? Scratch() : Scratch(round.pool(), data.bytes());
  const Pieces pieces(data.is_dense() ? Buffer(data.start(), data.bytes(), data.gpu()) : packed.buffer(), round.size());
  if (!data.is_dense() && round.rank() == root) copy(data, pieces.whole());
  const Task dealing = scatter_by_tree(round, pieces, root);
  co_await dealing;
  const Task gathering = by_ring ? spread_by_ring(round, pieces, root) : spread_by_bruck(round, pieces, root);
  co_await gathering;
  if (!data.is_dense() && round.rank() != root) copy(pieces.whole(), data);
}

Task bcast_node_aware(Round round, Buffer data, int root) {
  const Round node = round.node(node_size(round));
  if (node.rank() == root % node.size()) {
    const Task between_nodes = bcast(round.leaders(node.size()), data, root / node.size());
    co_await between_nodes;
  }
  const Task within_node = bcast(node, data, root % node.size());
  co_await within_node;
}

}  // namespace

Task bcast(const Round& round, const Buffer& data, int root) {
  if (round.is_inter()) return bcast_between(round, data, root);
  if (round.size() == 1 || data.bytes() == 0) return {};
  switch (choose(round, Collective::bcast, {data.bytes()})) {
    case Algorithm::on_node: bcast_on_node(round, data, root); return {};
    case Algorithm::direct: return bcast_direct(round, data, root);
    case Algorithm::bruck: return bcast_in_pieces(round, data, root, false);
    case Algorithm::ring: return bcast_in_pieces(round, data, root, true);
    case Algorithm::node_aware: return bcast_node_aware(round, data, root);
    case Algorithm::hardware: return bcast_by_hardware(round, data, root);
    default: return bcast_binomial(round, data, root);
  }
}

}  // namespace weft
