// What a program can ask about a datatype, and about addresses.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "mpi/datatype/datatype.hpp"

namespace weft {

inline std::size_t type_size(const Datatype& type) { return type.size; }

template <class Extent>
void type_get_extent(const Datatype& type, Extent& lb, Extent& extent) {
  lb = type.lb;
  extent = type.extent;
}

template <class Extent>
void type_get_true_extent(const Datatype& type, Extent& lb, Extent& extent) {
  lb = type.true_lb;
  extent = type.true_extent;
}

// Gives nothing for a message that ends inside a basic element.
std::optional<std::size_t> elements_in(std::size_t bytes, const Datatype& type);
std::optional<std::size_t> get_elements(const MPI_Status& status, const Datatype& type);
void status_set_elements(MPI_Status& status, const Datatype& type, std::int64_t elements);

inline MPI_Aint get_address(const void* location) { return reinterpret_cast<MPI_Aint>(location); }
inline MPI_Aint aint_add(std::uintptr_t base, std::uintptr_t distance) {
  return static_cast<MPI_Aint>(base + distance);
}
inline MPI_Aint aint_diff(std::uintptr_t to, std::uintptr_t from) { return static_cast<MPI_Aint>(to - from); }

}  // namespace weft
