// A datatype: where the bytes of one item lie in memory.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <string>
#include <vector>

#include "mpi/core/attributes.hpp"
#include "mpi/core/object.hpp"
#include "mpi/datatype/element.hpp"

namespace weft {

class Datatype : public Object {
 public:
  struct Run {
    std::ptrdiff_t offset;
    std::size_t bytes;
  };

  // For error messages.
  const char* label() const { return name.empty() ? "the datatype" : name.c_str(); }

  std::size_t size = 0;
  std::ptrdiff_t lb = 0;
  std::ptrdiff_t extent = 0;
  std::ptrdiff_t true_lb = 0;
  std::ptrdiff_t true_extent = 0;
  std::size_t contiguous_items = 0;  // up to this many items in a row are one run of bytes, from true_lb on
  Element element;
  std::vector<Run> runs;
  std::string name;
  Attributes attributes;
};

// A new object for a predefined handle, or nothing if `handle` is not one.
Ref<Datatype> make_predefined(MPI_Datatype handle);

}  // namespace weft
