// The binomial tree. Ranks are renumbered from the root, and each subtree is then a range of neighbouring numbers.
#pragma once

#include <algorithm>
#include <bit>

namespace weft {

class BinomialTree {
 public:
  BinomialTree(int size, int rank, int root) : size_(size), root_(root), place_((rank - root + size) % size) {}

  bool has_parent() const { return place_ != 0; }
  int parent() const { return rank_at(place_ & (place_ - 1)); }

  // The ranks in this rank's subtree, itself included.
  int subtree_size() const { return has_parent() ? std::min(place_ & -place_, size_ - place_) : size_; }

  // Child k lies 2^k places on, and has that many ranks in its subtree, or all that are left.
  int children() const { return std::bit_width(static_cast<unsigned>(subtree_size() - 1)); }
  static int distance(int child) { return 1 << child; }
  int child(int index) const { return rank_at(place_ + distance(index)); }
  int subtree_size(int child) const { return std::min(distance(child), subtree_size() - distance(child)); }

 private:
  int rank_at(int place) const { return (place + root_) % size_; }

  int size_;
  int root_;
  int place_;
};

}  // namespace weft
