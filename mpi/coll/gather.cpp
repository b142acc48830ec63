#include "mpi/coll/collectives.hpp"
#include "mpi/coll/patterns.hpp"
#include "mpi/coll/planner.hpp"

namespace weft {
namespace {

// Each rank sends straight to the root, which alone knows the sizes.
Task gather_direct(Round round, Buffer own, Blocks all, int root) {
  if (round.is_root(root)) {
    for (int rank = 0; rank < round.peers(); ++rank) {
      if (rank != root) round.receive(all[rank], rank);
    }
    if (!round.is_inter() && !own.is_in_place()) round.copy(own, all[root]);
  } else if (root != MPI_PROC_NULL) {
    round.send(own, root);
  }
  co_await round;
}

Task scatter_direct(Round round, Blocks all, Buffer own, int root) {
  if (round.is_root(root)) {
    for (int rank = 0; rank < round.peers(); ++rank) {
      if (rank != root) round.send(all[rank], rank);
    }
    if (!round.is_inter() && !own.is_in_place()) round.copy(all[root], own);
  } else if (root != MPI_PROC_NULL) {
    round.receive(own, root);
  }
  co_await round;
}

// Where a rank keeps the blocks of its subtree: the root has them all, a leaf has its own, and the others need room.
class Subtree {
 public:
  Subtree(const Round& round, const Buffer& own, const Blocks& all, int root) : size_(round.size()), blocks_(all) {
    if (round.rank() == root) return;
    const int ranks = BinomialTree(size_, round.rank(), root).subtree_size();
    if (ranks > 1) room_ = Scratch(round.pool(), ranks * own.bytes());
    blocks_ = Blocks(ranks > 1 ? room_.buffer().items(0, own.bytes()) : own);
    first_ = round.rank();
  }

  Buffer range(int first, int count) const { return blocks_.range((first - first_ + size_) % size_, count); }

 private:
  int size_;
  int first_ = 0;
  Blocks blocks_;
  Scratch room_;
};

Task gather_binomial(Round round, Buffer own, Blocks all, int root) {
  const BinomialTree tree(round.size(), round.rank(), root);
  const Subtree held(round, own, all, root);
  for (int child = 0; child < tree.children(); ++child) {
    for_each_span(tree.child(child), tree.subtree_size(child), round.size(),
                  [&](int first, int count) { round.receive(held.range(first, count), tree.child(child)); });
  }
  if (!own.is_in_place()) round.copy(own, held.range(round.rank(), 1));
  co_await round;
  if (!tree.has_parent()) co_return;
  for_each_span(round.rank(), tree.subtree_size(), round.size(),
                [&](int first, int count) { round.send(held.range(first, count), tree.parent()); });
  co_await round;
}

Task scatter_binomial(Round round, Blocks all, Buffer own, int root) {
  const Subtree held(round, own, all, root);
  const Task dealing = scatter_by_tree<const Subtree&>(round, held, root);
  co_await dealing;
  if (!own.is_in_place()) round.copy(held.range(round.rank(), 1), own);
}

bool uses_tree(const Round& round, const Buffer& own, const Blocks& all, int root) {
  if (round.is_inter() || round.size() <= 2) return false;
  const std::size_t bytes = round.rank() == root ? all[0].bytes() : own.bytes();
  return choose(round, Collective::gather, {bytes}) == Algorithm::binomial;
}

}  // namespace

Task gather(const Round& round, const Buffer& own, const Blocks& all, int root) {
  return (uses_tree(round, own, all, root) ? gather_binomial : gather_direct)(round, own, all, root);
}

Task gatherv(const Round& round, const Buffer& own, const Blocks& all, int root) {
  return gather_direct(round, own, all, root);
}

Task scatter(const Round& round, const Blocks& all, const Buffer& own, int root) {
  return (uses_tree(round, own, all, root) ? scatter_binomial : scatter_direct)(round, all, own, root);
}

Task scatterv(const Round& round, const Blocks& all, const Buffer& own, int root) {
  return scatter_direct(round, all, own, root);
}

}  // namespace weft
