#include "mpi/coll/collectives.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// After step k, a rank has combined the 2^k ranks that end with itself. An exclusive scan keeps the same without its
// own term as well.
Task scan_doubling(Round round, Reduction reduction, bool is_exclusive) {
  const Scratch incoming = round.rank() > 0 ? Scratch(round.pool(), reduction.input) : Scratch();
  const Scratch spare = round.rank() > 0 && is_exclusive ? Scratch(round.pool(), reduction.input) : Scratch();
  const Buffer& inclusive = is_exclusive ? spare.buffer() : reduction.output;
  Buffer so_far = reduction.input;
  for (int distance = 1; distance < round.size(); distance *= 2) {
    if (round.rank() + distance < round.size()) round.send(so_far, round.rank() + distance);
    if (round.rank() >= distance) round.receive(incoming.buffer(), round.rank() - distance);
    co_await round;
    if (round.rank() < distance) continue;
    reduction.reducer.combine(incoming.buffer(), so_far, inclusive);
    so_far = inclusive;
    if (is_exclusive && distance == 1) copy(incoming.buffer(), reduction.output);
    if (is_exclusive && distance > 1) reduction.reducer.combine(incoming.buffer(), reduction.output, reduction.output);
  }
}

// One rank after another, which is the least work in all.
Task scan_ring(Round round, Reduction reduction, bool is_exclusive) {
  const Scratch incoming = round.rank() > 0 ? Scratch(round.pool(), reduction.input) : Scratch();
  const Scratch spare = round.rank() > 0 && is_exclusive ? Scratch(round.pool(), reduction.input) : Scratch();
  Buffer so_far = reduction.input;
  if (round.rank() > 0) {
    round.receive(incoming.buffer(), round.rank() - 1);
    co_await round;
    so_far = is_exclusive ? spare.buffer() : reduction.output;
    reduction.reducer.combine(incoming.buffer(), reduction.input, so_far);
    if (is_exclusive) copy(incoming.buffer(), reduction.output);
  }
  if (round.rank() + 1 < round.size()) round.send(so_far, round.rank() + 1);
  co_await round;
}

Task any_scan(const Round& round, const Reduction& reduction, bool is_exclusive) {
  if (round.rank() == 0 && !is_exclusive) copy(reduction.input, reduction.output);
  if (round.size() == 1 || reduction.input.bytes() == 0) return {};
  const bool by_ring = choose(round, Collective::scan, {reduction.input.bytes()}) == Algorithm::ring;
  return (by_ring ? scan_ring : scan_doubling)(round, reduction, is_exclusive);
}

}  // namespace

Task scan(const Round& round, const Reduction& reduction) { return any_scan(round, reduction, false); }

Task exscan(const Round& round, const Reduction& reduction) { return any_scan(round, reduction, true); }

}  // namespace weft
