// An ordered, immutable set of processes. Most are evenly spaced ranks of one job, which takes no table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "devices/adi.hpp"
#include "mpi/core/object.hpp"

namespace weft {

class Session;

// Evenly spaced ranks of a group.
struct RankRange {
  int operator[](int index) const { return first + index * stride; }

  int first = 0;
  int stride = 1;
  int count = 0;
};

class Group : public Object {
 public:
  // Equal groups have equal fields, however they were made.
  Group(PeerId first, int stride, int size)
      : first_(size > 0 ? first : PeerId{}), stride_(size > 1 ? stride : 1), size_(size) {}
  explicit Group(const std::vector<PeerId>& members);

  int size() const { return size_; }
  PeerId operator[](int rank) const {
    return table_.empty() ? PeerId{first_.job, first_.rank + rank * stride_} : table_[rank];
  }
  bool is_strided() const { return table_.empty(); }
  int stride() const { return stride_; }  // of a strided group

  // Takes constant time in a strided group, and logarithmic time in another.
  std::optional<int> rank_of(PeerId peer) const;
  bool contains(PeerId peer) const { return rank_of(peer).has_value(); }

  // The same members in the same order.
  bool operator==(const Group& other) const {
    return size_ == other.size_ && first_ == other.first_ && stride_ == other.stride_ && table_ == other.table_;
  }

  Ref<Group> select(RankRange ranks) const;
  Ref<Group> select(std::span<const int> ranks) const;

  Ref<Session> session;  // that it derives from; none in the world model

 private:
  friend class GroupBuilder;

  void append(PeerId peer);

  PeerId first_;
  int stride_ = 1;
  int size_ = 0;
  std::vector<PeerId> table_;
  mutable std::vector<int> by_number_;  // the table's ranks in the order of number_of, made for the first look-up
};

// Takes no memory for the members while they are evenly spaced.
class GroupBuilder {
 public:
  GroupBuilder() = default;
  // The new group belongs to the same session as `origin`.
  explicit GroupBuilder(const Group& origin) { group_->session = origin.session; }

  void add(PeerId peer) { group_->append(peer); }
  Ref<Group> finish() { return std::move(group_); }

 private:
  Ref<Group> group_ = make_ref<Group>(PeerId{}, 1, 0);
};

}  // namespace weft
