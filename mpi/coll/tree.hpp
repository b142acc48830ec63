// The trees along which collectives spread and combine data.
#pragma once

#include <algorithm>
#include <bit>

namespace weft {

// Ranks are renumbered from the root, and each subtree is then a range of neighbouring numbers.
class BinomialTree {
 public:
  BinomialTree(int size, int rank, int root) : size_(size), root_(root), place_((rank - root + size) % size) {}

  bool has_parent() const { return place_ != 0; }
  int parent() const { return rank_at(place_ & (place_ - 1)); }

  // The ranks in this rank's subtree, itself included.
  int subtree_size() const { return has_parent() ? std::min(place_ & -place_, size_ - place_) : size_; }

  // Child k lies 2^k places on, and has that many ranks in its subtree, or all that are left.
  int children() const { return std::countr_zero(std::bit_ceil(static_cast<unsigned>(subtree_size()))); }
  static int distance(int child) { return 1 << child; }
  int child(int index) const { return rank_at(place_ + distance(index)); }
  int subtree_size(int child) const { return std::min(distance(child), subtree_size() - distance(child)); }

 private:
  int rank_at(int place) const { return (place + root_) % size_; }

  int size_;
  int root_;
  int place_;
};

// The leaves of the binary tree by which reductions group their terms. It keeps the order of the ranks. There is a
// power of two of places: the first few are each shared by a pair of ranks, of whom one plays for both.
class Players {
 public:
  // The higher rank of a pair plays, unless the other is the `favourite`.
  explicit Players(int ranks, int favourite = -1)
      : count_(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)))),
        pairs_(ranks - count_),
        favourite_(favourite) {}

  int count() const { return count_; }
  bool is_pair(int place) const { return place < pairs_; }
  int place_of(int rank) const { return rank < 2 * pairs_ ? rank / 2 : rank - pairs_; }
  int rank_at(int place) const {
    if (!is_pair(place)) return place + pairs_;
    return 2 * place == favourite_ ? favourite_ : 2 * place + 1;
  }

 private:
  int count_;
  int pairs_;
  int favourite_;
};

}  // namespace weft
