// The clocks of the ranks that are running, as a tournament tree: the earliest is known at once, and a change
// costs at most log(ranks). All zeros means that every rank is running, at time 0.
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
    for (; place != 1; place /= 2) {
      clock = std::min(clock, tree_[place ^ 1]);
      if (tree_[place / 2] == clock) return;
      tree_[place / 2] = clock;
    }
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
