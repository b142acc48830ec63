#include "mpi/coll/collectives.hpp"
#include "mpi/coll/on_node.hpp"
#include "mpi/coll/patterns.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// All of these leave out the block that a rank has for itself.

Task alltoall_direct(const Round& round, const Blocks& out, const Blocks& in) {
  return exchange_directly(round, [out](int to) { return out[to]; }, [in](int from) { return in[from]; });
}

// In step k, the ranks whose sum is k modulo the size swap their blocks. In place, that takes room for only one.
Task alltoall_pairwise(Round round, Blocks out, Blocks in) {
  for (int step = 0; step < round.size(); ++step) {
    const int partner = (step - round.rank() + round.size()) % round.size();
    if (partner == round.rank()) continue;
    const Scratch saved = out.is_in_place() ? Scratch::packed_copy(round.pool(), in[partner]) : Scratch();
    round.send(out.is_in_place() ? saved.buffer() : out[partner], partner);
    round.receive(in[partner], partner);
    co_await round;
  }
}

// A block that has d ranks to go moves 2^k ranks on in step k if d has that bit set. It is held in slot d all the way.
Task alltoall_bruck(Round round, Blocks out, Blocks in) {
  const int size = round.size();
  const std::size_t bytes = in[0].bytes();
  const Scratch room(round.pool(), 2 * bytes * size);
  const Blocks slots(room.buffer().items(0, bytes));
  const int leaving = size;
  const int coming = size + size / 2;
  for (int slot = 1; slot < size; ++slot) round.copy(out[round.after(slot)], slots[slot]);
  for (int distance = 1; distance < size; distance *= 2) {
    int moved = 0;
    for (int slot = distance; slot < size; slot = (slot + 1) | distance) copy(slots[slot], slots[leaving + moved++]);
    round.send(slots.range(leaving, moved), round.after(distance));
    round.receive(slots.range(coming, moved), round.before(distance));
    co_await round;
    moved = 0;
    for (int slot = distance; slot < size; slot = (slot + 1) | distance) copy(slots[coming + moved++], slots[slot]);
  }
  for (int slot = 1; slot < size; ++slot) copy(slots[slot], in[round.before(slot)]);
}

}  // namespace

Task alltoall(const Round& round, const Blocks& out, const Blocks& in) {
  using enum Algorithm;
  if (round.is_inter()) return alltoall_direct(round, out, in);
  if (!out.is_in_place()) round.copy(out[round.rank()], in[round.rank()]);
  if (round.size() == 1 || (in.is_regular() && in[0].bytes() == 0)) return {};
  // Of irregular blocks a rank knows only its own sizes, on which no choice can rest.
  const Load load = in.is_regular() ? Load{in[0].bytes()} : Load{}.without(bruck, on_node);
  const Blocks& source = out.is_in_place() ? in : out;
  switch (choose(round, Collective::alltoall, out.is_in_place() ? load.without(direct) : load)) {
    case on_node: alltoall_on_node(round, source, in); return {};
    case direct: return alltoall_direct(round, out, in);
    case bruck: return alltoall_bruck(round, source, in);
    default: return alltoall_pairwise(round, out, in);
  }
}

}  // namespace weft
