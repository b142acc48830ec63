// The clocks of the ranks that are running, as a tournament tree: the earliest is known at once, and a change
// costs log(ranks). All zeros means that every rank is running, at time 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "sim/shared_arrays.hpp"
#include "sim/time.hpp"

namespace weft::sim {

class RunningClocks {
 public:
  RunningClocks(SharedArrays& arrays, std::size_t ranks) : ranks_(ranks), tree_(arrays.take<Time>(2 * ranks)) {}

  // `never` takes the rank out.
  void set(int rank, Time clock) {
    std::size_t place = ranks_ + rank;
    tree_[place] = clock;
    for (place /= 2; place != 0; place /= 2) tree_[place] = std::min(tree_[2 * place], tree_[2 * place + 1]);
  }

  Time earliest() const { return tree_[1]; }

  int earliest_rank() const {
    std::size_t place = 1;
    while (place < ranks_) place = 2 * place + (tree_[2 * place] == earliest() ? 0 : 1);
    return static_cast<int>(place - ranks_);
  }

 private:
  std::size_t ranks_;
  std::span<Time> tree_;
};

}  // namespace weft::sim
