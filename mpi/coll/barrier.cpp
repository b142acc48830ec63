#include "mpi/coll/collectives.hpp"
#include "mpi/coll/inter.hpp"
#include "mpi/coll/on_node.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// All report to rank 0, which then releases them.
Task barrier_direct(Round round) {
  if (round.rank() != 0) {
    round.send({}, 0);
    round.receive({}, 0);
  } else {
    for (int rank = 1; rank < round.size(); ++rank) round.receive({}, rank);
    co_await round;
    for (int rank = 1; rank < round.size(); ++rank) round.send({}, rank);
  }
  co_await round;
}

// Dissemination: after step k, a rank has heard, at first or second hand, from the 2^k ranks before it.
Task barrier_bruck(Round round) {
  for (int distance = 1; distance < round.size(); distance *= 2) {
    round.send({}, round.after(distance));
    round.receive({}, round.before(distance));
    co_await round;
  }
}

Task barrier_node_aware(Round round) {
  const Round node = round.node(node_size(round));
  const Task arrival = barrier(node);
  co_await arrival;
  if (node.rank() == 0) {
    const Task meeting = barrier(round.leaders(node.size()));
    co_await meeting;
  }
  const Task release = barrier(node);
  co_await release;
}

}  // namespace

Task barrier(const Round& round) {
  if (round.is_inter()) return barrier_between(round);
  if (round.size() == 1) return {};
  switch (choose(round, Collective::barrier, {})) {
    case Algorithm::on_node: barrier_on_node(round); return {};
    case Algorithm::direct: return barrier_direct(round);
    case Algorithm::node_aware: return barrier_node_aware(round);
    default: return barrier_bruck(round);
  }
}

}  // namespace weft
