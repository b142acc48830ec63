#include "mpi/comm/group.hpp"

#include <algorithm>
#include <numeric>

namespace weft {

Group::Group(const std::vector<PeerId>& members) {
  for (const PeerId member : members) append(member);
}

void Group::append(PeerId peer) {
  if (size_ == 0) first_ = peer;
  if (size_ == 1) stride_ = peer.rank - first_.rank;
  if (!is_strided()) {
    table_.push_back(peer);
  } else if (peer.job != first_.job || peer.rank != first_.rank + std::int64_t{size_} * stride_) {
    std::vector<PeerId> table(size_ + 1, peer);
    for (int rank = 0; rank < size_; ++rank) table[rank] = (*this)[rank];
    table_ = std::move(table);
  }
  ++size_;
}

std::optional<int> Group::rank_of(PeerId peer) const {
  if (is_strided()) {
    const int distance = peer.rank - first_.rank;
    const int rank = distance / stride_;
    if (peer.job != first_.job || distance % stride_ != 0 || rank < 0 || rank >= size_) return std::nullopt;
    return rank;
  }
  const auto number_at = [this](int rank) { return number_of(table_[rank]); };
  if (by_number_.empty()) {
    by_number_.resize(size_);
    std::iota(by_number_.begin(), by_number_.end(), 0);
    std::ranges::sort(by_number_, {}, number_at);
  }
  const auto found = std::ranges::lower_bound(by_number_, number_of(peer), {}, number_at);
  if (found == by_number_.end() || table_[*found] != peer) return std::nullopt;
  return *found;
}

Ref<Group> Group::select(RankRange ranks) const {
  if (is_strided() && ranks.count > 1) {
    Ref<Group> strided = make_ref<Group>((*this)[ranks.first], stride_ * ranks.stride, ranks.count);
    strided->session = session;
    return strided;
  }
  GroupBuilder selected(*this);
  for (int index = 0; index < ranks.count; ++index) selected.add((*this)[ranks[index]]);
  return selected.finish();
}

Ref<Group> Group::select(std::span<const int> ranks) const {
  GroupBuilder selected(*this);
  for (const int rank : ranks) selected.add((*this)[rank]);
  return selected.finish();
}

}  // namespace weft
