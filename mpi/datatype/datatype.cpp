#include "mpi/datatype/datatype.hpp"

#include <cstdlib>
#include <limits>
#include <utility>

namespace weft {

void Datatype::commit() {
  if (is_committed()) return;
  count_guard = size | static_cast<std::size_t>(std::abs(extent));
  items = repeated(layout, 2, extent);
  if (layout.is_run()) {
    contiguous_items = size == 0 || std::cmp_equal(size, extent) ? std::numeric_limits<std::size_t>::max() : 1;
  }
}

}  // namespace weft
