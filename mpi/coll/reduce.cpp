// Reduce and allreduce. All but the ring and the node-aware forms group their terms by the one tree of Players, so they
// give the same bits, and they keep the order of the ranks.
#include "mpi/coll/collectives.hpp"
#include "mpi/coll/inter.hpp"
#include "mpi/coll/on_node.hpp"
#include "mpi/coll/patterns.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// One rank's way up the tree.
class Climber {
 public:
  Climber(const Round& round, const Reduction& reduction, int root)
      : players(round.size(), root),
        place(players.place_of(round.rank())),
        so_far(reduction.input),
        result(reduction.output),
        reducer_(reduction.reducer),
        pool_(round.pool()),
        rank_(round.rank()),
        root_(root) {}

  bool is_paired() const { return players.is_pair(place); }
  bool sits_out() const { return players.rank_at(place) != rank_; }
  int mate() const { return rank_ ^ 1; }
  int partner(int distance) const { return players.rank_at(place ^ distance); }
  // Whether the root is on the partner's side at this level.
  bool hands_over(int distance) const {
    return root_ != everybody && ((place ^ players.place_of(root_)) & distance) != 0;
  }

  // Room for what another rank sends. A leaf of the tree never needs it.
  Buffer incoming(std::size_t count) {
    if (incoming_.buffer().count() < count) incoming_ = Scratch(pool_, so_far.items(0, count));
    return incoming_.buffer().items(0, count);
  }

  // Combines what came from rank `from` with this rank's items from `first` on.
  void absorb(int from, std::size_t first, std::size_t count) {
    if (root_ != everybody && root_ != rank_ && partial_.buffer().count() == 0) {
      partial_ = Scratch(pool_, so_far);
      result = partial_.buffer();
    }
    const Buffer own = so_far.items(static_cast<std::ptrdiff_t>(first), count);
    const Buffer theirs = incoming(count);
    reducer_.combine(from < rank_ ? theirs : own, from < rank_ ? own : theirs,
                     result.items(static_cast<std::ptrdiff_t>(first), count));
    so_far = result;
  }

  const Players players;
  const int place;
  Buffer so_far;
  Buffer result;

 private:
  const Reducer reducer_;
  Pool& pool_;
  int rank_;
  int root_;
  Scratch incoming_;
  Scratch partial_;
};

// Whole vectors climb the tree: a binomial tree if they are for one root, and recursive doubling if for everybody.
Task climb_whole(Round round, Climber* climber, int root) {
  const std::size_t count = climber->so_far.count();
  for (int distance = 1; distance < climber->players.count(); distance *= 2) {
    const int partner = climber->partner(distance);
    if (root == everybody || climber->hands_over(distance)) round.send(climber->so_far, partner);
    if (climber->hands_over(distance)) break;
    round.receive(climber->incoming(count), partner);
    co_await round;
    climber->absorb(partner, 0, count);
  }
  co_await round;
}

struct Span {
  Buffer of(const Buffer& vector) const { return vector.items(static_cast<std::ptrdiff_t>(first), count); }

  std::size_t first;
  std::size_t count;
};

// The items that a place is left with once it has met its partner at `last_distance`.
Span share_of(int place, int last_distance, std::size_t count) {
  Span span{0, count};
  for (int distance = 1; distance <= last_distance; distance *= 2) {
    const std::size_t half = span.count / 2;
    span = (place & distance) == 0 ? Span{span.first, half} : Span{span.first + half, span.count - half};
  }
  return span;
}

// Rabenseifner's method: partners split their items at each level, and then retrace their steps to gather the results.
Task climb_in_halves(Round round, Climber* climber, int root) {
  const std::size_t count = climber->so_far.count();
  for (int distance = 1; distance < climber->players.count(); distance *= 2) {
    const Span kept = share_of(climber->place, distance, count);
    round.send(share_of(climber->place ^ distance, distance, count).of(climber->so_far), climber->partner(distance));
    round.receive(climber->incoming(kept.count), climber->partner(distance));
    co_await round;
    climber->absorb(climber->partner(distance), kept.first, kept.count);
  }
  for (int distance = climber->players.count() / 2; distance > 0; distance /= 2) {
    const int partner = climber->partner(distance);
    if (root == everybody || climber->hands_over(distance)) {
      round.send(share_of(climber->place, distance, count).of(climber->result), partner);
    }
    if (climber->hands_over(distance)) break;
    round.receive(share_of(climber->place ^ distance, distance, count).of(climber->result), partner);
    co_await round;
  }
  co_await round;
}

// A rank that sits out hands its vector to its mate first, and gets the result from there at the end.
Task reduce_by_tree(Round round, Reduction reduction, int root, Task (*climb)(Round, Climber*, int)) {
  Climber climber(round, reduction, root);
  if (climber.sits_out()) {
    round.send(reduction.input, climber.mate());
    co_await round;
    if (root == everybody) round.receive(reduction.output, climber.mate());
    co_await round;
    co_return;
  }
  if (climber.is_paired()) {
    round.receive(climber.incoming(reduction.input.count()), climber.mate());
    co_await round;
    climber.absorb(climber.mate(), 0, reduction.input.count());
  }
  const Task climbing = climb(round, &climber, root);
  co_await climbing;
  if (climber.is_paired() && root == everybody) {
    round.send(reduction.output, climber.mate());
    co_await round;
  }
}

Task reduce_node_aware(Round round, Reduction reduction, int root) {
  const Round node = round.node(node_size(round));
  const bool leads = node.rank() == root % node.size();
  const Scratch partial = leads && round.rank() != root ? Scratch(round.pool(), reduction.input) : Scratch();
  if (round.rank() != root) reduction.output = partial.buffer();
  const Task within_node = reduce(node, reduction, root % node.size());
  co_await within_node;
  if (!leads) co_return;
  reduction.input = reduction.output;
  const Task between_nodes = reduce(round.leaders(node.size()), reduction, root / node.size());
  co_await between_nodes;
}

Task allreduce_binomial(Round round, Reduction reduction) {
  const Task reducing = reduce_by_tree(round, reduction, 0, climb_whole);
  co_await reducing;
  const Task spreading = bcast(round, reduction.output, 0);
  co_await spreading;
}

Task allreduce_ring(Round round, Reduction reduction) {
  const Pieces results(reduction.output, round.size());
  const Task reducing =
      reduce_scatter_by_ring(round, results.of(reduction.input), results[round.rank()], reduction.reducer);
  co_await reducing;
  const Task spreading = spread_by_ring(round, results);
  co_await spreading;
}

Task allreduce_node_aware(Round round, Reduction reduction) {
  const Round node = round.node(node_size(round));
  const Task reducing = reduce(node, reduction, 0);
  co_await reducing;
  if (node.rank() == 0) {
    reduction.input = reduction.output;
    const Task between_nodes = allreduce(round.leaders(node.size()), reduction);
    co_await between_nodes;
  }
  const Task spreading = bcast(node, reduction.output, 0);
  co_await spreading;
}

WEFT_INLINE Load load_of(const Round& round, const Reduction& reduction) {
  Load load{reduction.input.bytes()};
  if (std::cmp_less(reduction.input.count(), round.size()))
    load = load.without(Algorithm::ring, Algorithm::rabenseifner);
  if (!reduction.reducer.is_commutative()) load = load.without(Algorithm::ring);
  return fits_hall(reduction) ? load : load.without(Algorithm::on_node);
}

bool needs_no_messages(const Round& round, const Reduction& reduction) {
  if (round.size() == 1) copy(reduction.input, reduction.output);
  return round.size() == 1 || reduction.input.bytes() == 0;
}

}  // namespace

Task reduce(const Round& round, const Reduction& reduction, int root) {
  if (round.is_inter()) return reduce_between(round, reduction, root);
  if (needs_no_messages(round, reduction)) return {};
  switch (choose(round, Collective::reduce, load_of(round, reduction))) {
    case Algorithm::on_node: reduce_on_node(round, reduction, root); return {};
    case Algorithm::rabenseifner: return reduce_by_tree(round, reduction, root, climb_in_halves);
    case Algorithm::node_aware: return reduce_node_aware(round, reduction, root);
    default: return reduce_by_tree(round, reduction, root, climb_whole);
  }
}

Task allreduce(const Round& round, const Reduction& reduction) {
  if (round.is_inter()) return allreduce_between(round, reduction);
  if (needs_no_messages(round, reduction)) return {};
  switch (choose(round, Collective::allreduce, load_of(round, reduction))) {
    case Algorithm::on_node: reduce_on_node(round, reduction, everybody); return {};
    case Algorithm::binomial: return allreduce_binomial(round, reduction);
    case Algorithm::ring: return allreduce_ring(round, reduction);
    case Algorithm::rabenseifner: return reduce_by_tree(round, reduction, everybody, climb_in_halves);
    case Algorithm::node_aware: return allreduce_node_aware(round, reduction);
    default: return reduce_by_tree(round, reduction, everybody, climb_whole);
  }
}

}  // namespace weft
