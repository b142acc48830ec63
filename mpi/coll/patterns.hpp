// Patterns of messages that several collectives are built from. `Parts` is like Blocks or Pieces.
#pragma once

#include <algorithm>

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/pieces.hpp"
#include "mpi/coll/round.hpp"
#include "mpi/coll/tree.hpp"

namespace weft {

inline constexpr int nobody = -1;

// Room for blocks in their packed form, with no gaps, so that any run of them can be one message.
class PackedBlocks {
 public:
  PackedBlocks(Pool& pool, const Blocks& blocks, int count)
      : blocks_(blocks),
        count_(count),
        pieces_({}, count, [&](int rank) { return blocks[rank].bytes(); }),
        memory_(pool, pieces_.start(count)) {
    pieces_ = pieces_.of(memory_.buffer());
  }

  const Pieces& pieces() const { return pieces_; }
  void pack(int rank) const { copy(blocks_[rank], pieces_[rank]); }
  void unpack_all_but(int known) const {
    for (int rank = 0; rank < count_; ++rank) {
      if (rank != known) copy(pieces_[rank], blocks_[rank]);
    }
  }

 private:
  Blocks blocks_;
  int count_;
  Pieces pieces_;
  Scratch memory_;
};

// Every rank has its own part in place, and gets all the others. Rank `has_all` needs none, and is not written to.
// In a ring, each part travels once around.
template <class Parts>
Task spread_by_ring(Round round, Parts parts, int has_all = nobody) {
  for (int step = 0; step < round.size() - 1; ++step) {
    if (round.after(1) != has_all) round.send(parts[round.before(step)], round.after(1));
    if (round.rank() != has_all) round.receive(parts[round.before(step + 1)], round.before(1));
    co_await round;
  }
}

// The same by Bruck's method: in each step a rank doubles the run of parts that it has, which starts with its own.
template <class Parts>
Task spread_by_bruck(Round round, Parts parts, int has_all = nobody) {
  const int size = round.size();
  for (int distance = 1; distance < size; distance *= 2) {
    const int run = std::min(distance, size - distance);
    const int to = round.before(distance);
    const int from = round.after(distance);
    if (to != has_all) {
      for_each_span(round.rank(), run, size, [&](int first, int count) { round.send(parts.range(first, count), to); });
    }
    if (round.rank() != has_all) {
      for_each_span(from, run, size, [&](int first, int count) { round.receive(parts.range(first, count), from); });
    }
    co_await round;
  }
}

// Each rank sends straight to every other but itself: to rank k what `out(k)` gives, while `in(k)` takes what comes
// from there. Only so many messages are under way at once. The two groups of an intercommunicator may differ in size.
template <class Out, class In>
Task exchange_directly(Round round, Out out, In in) {
  constexpr int window = 32;
  const int steps = std::max(round.size(), round.peers());
  for (int begin = round.is_inter() ? 0 : 1; begin < steps; begin += window) {
    const int end = std::min(begin + window, steps);
    for (int step = begin; step < end; ++step) {
      const int to = (round.rank() + step) % steps;
      if (to < round.peers() && out(to).bytes() > 0) round.send(out(to), to);
    }
    for (int step = begin; step < end; ++step) {
      const int from = (round.rank() - step + steps) % steps;
      if (from < round.peers() && in(from).bytes() > 0) round.receive(in(from), from);
    }
    co_await round;
  }
}

// Binomial tree: a rank gets the parts of its subtree from its parent, and passes on its children's, farthest first.
template <class Parts>
Task scatter_by_tree(Round round, Parts parts, int root) {
  const BinomialTree tree(round.size(), round.rank(), root);
  if (tree.has_parent()) {
    for_each_span(round.rank(), tree.subtree_size(), round.size(),
                  [&](int first, int count) { round.receive(parts.range(first, count), tree.parent()); });
    co_await round;
  }
  for (int child = tree.children() - 1; child >= 0; --child) {
    for_each_span(tree.child(child), tree.subtree_size(child), round.size(),
                  [&](int first, int count) { round.send(parts.range(first, count), tree.child(child)); });
  }
  co_await round;
}

// Gives each rank the reduction of its own piece of all ranks' `terms`. For commutative operations only.
Task reduce_scatter_by_ring(Round round, Pieces terms, Buffer result, Reducer reducer);

}  // namespace weft
