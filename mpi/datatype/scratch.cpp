#include "mpi/datatype/scratch.hpp"

#include <algorithm>

namespace weft {

Scratch::Scratch(Pool& pool, const Buffer& model, Gpu* gpu) {
  const auto allocate = [&](std::size_t bytes) {
    memory_ = {gpu != nullptr ? gpu->allocate(bytes) : pool.allocate(bytes), Free{gpu}};
  };
  Datatype* type = model.type();
  if (type == nullptr || model.count() == 0) {
    allocate(model.bytes());
    buffer_ = Buffer(memory_.get(), model.bytes(), gpu);
    return;
  }
  // Items run backwards when the extent is negative. The base keeps the alignment that an allocation has.
  constexpr std::ptrdiff_t alignment = 16;
  const std::ptrdiff_t last_item = static_cast<std::ptrdiff_t>(model.count() - 1) * type->extent;
  // An operation written in C may assign whole structs, with their padding and the fields that the datatype leaves out.
  // Bounds that lie far from the data are not those of a struct.
  constexpr std::ptrdiff_t largest_struct = 16 << 20;
  const std::ptrdiff_t true_ub = type->true_lb + type->true_extent;
  const std::ptrdiff_t item_start =
      std::clamp(std::min<std::ptrdiff_t>(type->lb, 0), type->true_lb - largest_struct, type->true_lb);
  const std::ptrdiff_t item_end = std::clamp(type->lb + type->extent, true_ub + alignment, true_ub + largest_struct);
  const std::ptrdiff_t lowest = (item_start + std::min<std::ptrdiff_t>(last_item, 0)) & -alignment;
  allocate(item_end + std::max<std::ptrdiff_t>(last_item, 0) - lowest);
  buffer_ = Buffer(displaced(memory_.get(), -lowest), model.count(), *type, gpu);
}

}  // namespace weft
