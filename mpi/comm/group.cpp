#include "mpi/comm/group.hpp"

#include <utility>

namespace weft {

Group::Group(std::vector<PeerId> members) : size_(static_cast<int>(members.size())) {
  if (size_ > 0) first_ = members[0];
  if (size_ > 1) stride_ = members[1].rank - first_.rank;
  for (int rank = 1; rank < size_; ++rank) {
    if (members[rank].job != first_.job || members[rank].rank - members[rank - 1].rank != stride_) {
      table_ = std::move(members);
      return;
    }
  }
}

}  // namespace weft
