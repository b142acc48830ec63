// What a program can ask about a datatype.
#pragma once

#include <cstddef>

#include "mpi/datatype/datatype.hpp"

namespace weft {

inline std::size_t type_size(const Datatype& type) { return type.size; }

template <class Extent>
void type_get_extent(const Datatype& type, Extent& lb, Extent& extent) {
  lb = type.lb;
  extent = type.extent;
}

}  // namespace weft
