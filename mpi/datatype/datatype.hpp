// A datatype: what one item consists of, and where its bytes lie in memory.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <string>
#include <vector>

#include "mpi/core/attributes.hpp"
#include "mpi/core/object.hpp"
#include "mpi/datatype/element.hpp"
#include "mpi/datatype/layout.hpp"

namespace weft {

class Contents;

class Datatype : public Object {
 public:
  struct Member {
    std::size_t count;
    Ref<Datatype> type;
  };

  // For error messages.
  const char* label() const { return name.empty() ? "the datatype" : name.c_str(); }

  bool is_committed() const { return count_guard != uncommitted; }
  void commit();

  // The predefined datatype that all of this one is made of, or null if there are several or none.
  Datatype* element_type() { return is_predefined ? this : common_element.get(); }

  static constexpr std::size_t uncommitted = ~std::size_t{0};

  std::size_t size = 0;
  // If neither this nor a count exceeds INT_MAX, the datatype is committed and that many items cannot overflow.
  std::size_t count_guard = uncommitted;
  std::ptrdiff_t lb = 0;
  std::ptrdiff_t extent = 0;
  std::ptrdiff_t true_lb = 0;
  std::ptrdiff_t true_extent = 0;
  std::size_t contiguous_items = 0;  // up to this many items in a row are one run of bytes, from true_lb on
  Layout layout;                     // of one item
  Layout items;                      // once committed: of any number of items, whatever its own count says

  std::vector<Member> members;  // the type signature; none for a basic datatype
  Ref<Datatype> common_element;
  std::size_t elements = 0;       // basic ones, in an item
  std::size_t external_size = 0;  // in external32
  std::size_t alignment = 1;
  int depth = 0;                  // of the constructors within constructors
  Element element;                // only if predefined
  bool is_predefined = false;     // also those that have no name, such as MPI_Type_create_f90_real's
  bool has_fixed_bounds = false;  // it or a part of it was resized
  Ref<Contents> contents;         // the call that made it; none if it has a standard name
  std::string name;
  Attributes attributes;
};

// A new object for a predefined handle, or nothing if `handle` is not one.
Ref<Datatype> make_predefined(MPI_Datatype handle);

}  // namespace weft
