// An ordered, immutable set of processes. Most are evenly spaced ranks of one job, which takes no table.
#pragma once

#include <cstddef>
#include <vector>

#include "devices/adi.hpp"
#include "mpi/core/object.hpp"

namespace weft {

class Group : public Object {
 public:
  Group(PeerId first, int stride, int size) : first_(first), stride_(stride), size_(size) {}
  explicit Group(std::vector<PeerId> members);

  int size() const { return size_; }
  PeerId operator[](int rank) const {
    return table_.empty() ? PeerId{first_.job, first_.rank + rank * stride_} : table_[rank];
  }

 private:
  PeerId first_;
  int stride_ = 1;
  int size_;
  std::vector<PeerId> table_;
};

}  // namespace weft
