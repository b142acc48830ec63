// In place, the output overlaps the input's first pieces, so each algorithm writes it last and from a copy.
#include <bit>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/inter.hpp"
#include "mpi/coll/patterns.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// Rank 0 gets the whole result and deals it out. This keeps the order of the ranks, and serves intercommunicators.
Task reduce_scatter_at_root(Round round, Pieces terms, Buffer result, Reducer reducer) {
  const Scratch whole = round.rank() == 0 ? Scratch(round.pool(), terms.whole()) : Scratch();
  const Reduction reduction{terms.whole(), whole.buffer(), reducer};
  const Task reducing = round.is_inter() ? swap_reductions(round, reduction) : reduce(round, reduction, 0);
  co_await reducing;
  const Round side = round.is_inter() ? round.own_side() : round;
  if (round.rank() == 0) {
    const Pieces results = terms.of(whole.buffer());
    for (int rank = 1; rank < side.size(); ++rank) side.send(results[rank], rank);
    copy(results[0], result);
  } else {
    side.receive(result, 0);
  }
  co_await side;
}

// Bruck's allgather backwards: in each step a rank halves the run of pieces that it answers for.
Task reduce_scatter_bruck(Round round, Pieces terms, Buffer result, Reducer reducer) {
  const int size = round.size();
  const Scratch partial_room(round.pool(), terms.whole());
  const Scratch incoming_room(round.pool(), terms.whole());
  const Pieces partial = terms.of(partial_room.buffer());
  const Pieces incoming = terms.of(incoming_room.buffer());
  copy(terms.whole(), partial.whole());
  for (auto distance = static_cast<int>(std::bit_floor(static_cast<unsigned>(size - 1))); distance > 0; distance /= 2) {
    const int run = std::min(distance, size - distance);
    for_each_span(round.after(distance), run, size,
                  [&](int first, int count) { round.send(partial.range(first, count), round.after(distance)); });
    for_each_span(round.rank(), run, size,
                  [&](int first, int count) { round.receive(incoming.range(first, count), round.before(distance)); });
    co_await round;
    for_each_span(round.rank(), run, size, [&](int first, int count) {
      const Buffer own = partial.range(first, count);
      if (own.count() > 0) reducer.combine(incoming.range(first, count), own, own);
    });
  }
  copy(partial[round.rank()], result);
}

}  // namespace

// A piece starts at the rank after its owner, and takes up each rank's term on its way around.
Task reduce_scatter_by_ring(Round round, Pieces terms, Buffer result, Reducer reducer) {
  std::size_t longest = 0;
  for (int rank = 0; rank < round.size(); ++rank) longest = std::max(longest, terms[rank].count());
  const Scratch one(round.pool(), terms.whole().items(0, longest));
  const Scratch other(round.pool(), terms.whole().items(0, longest));
  Buffer partial = terms[round.before(1)];
  for (int step = 2; step <= round.size(); ++step) {
    const Buffer own = terms[round.before(step)];
    const Buffer incoming = (step % 2 == 0 ? one : other).buffer().items(0, own.count());
    round.send(partial, round.after(1));
    round.receive(incoming, round.before(1));
    co_await round;
    if (own.count() > 0) reducer.combine(own, incoming, incoming);
    partial = incoming;
  }
  copy(partial, result);
}

Task reduce_scatter(const Round& round, const ScatteredReduction& reduction) {
  using enum Algorithm;
  const Buffer& input = reduction.input;
  if (input.bytes() == 0) return {};
  const Pieces terms = reduction.counts ? Pieces(input, round.size(), [&](int rank) { return reduction.counts[rank]; })
                                        : Pieces(input, round.size());
  Algorithm algorithm = binomial;
  if (!round.is_inter() && round.size() > 1 && reduction.reducer.is_commutative()) {
    algorithm = choose(round, Collective::reduce_scatter, {input.bytes()});
  }
  switch (algorithm) {
    case bruck: return reduce_scatter_bruck(round, terms, reduction.output, reduction.reducer);
    case ring: return reduce_scatter_by_ring(round, terms, reduction.output, reduction.reducer);
    default: return reduce_scatter_at_root(round, terms, reduction.output, reduction.reducer);
  }
}

}  // namespace weft
