#include "mpi/datatype/scratch.hpp"

#include <algorithm>

namespace weft {

Scratch::Scratch(Pool& pool, const Buffer& model) {
  Datatype* type = model.type();
  if (type == nullptr || model.count() == 0) {
    *this = Scratch(pool, model.bytes());
    return;
  }
  // Items run backwards when the extent is negative. The base keeps the alignment that an allocation has.
  constexpr std::ptrdiff_t alignment = 16;
  const std::ptrdiff_t last_item = static_cast<std::ptrdiff_t>(model.count() - 1) * type->extent;
  const std::ptrdiff_t lowest = (type->true_lb + std::min<std::ptrdiff_t>(last_item, 0)) & -alignment;
  // An operation written in C may assign whole structs, with their trailing padding.
  const std::ptrdiff_t item_end = type->true_lb + type->true_extent + alignment;
  memory_.reset(pool.allocate(item_end + std::max<std::ptrdiff_t>(last_item, 0) - lowest));
  buffer_ = Buffer(displaced(memory_.get(), -lowest), model.count(), *type);
}

}  // namespace weft
