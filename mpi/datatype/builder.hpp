// Puts a datatype together from blocks of others, by the standard's rules for type maps and their bounds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mpi/datatype/datatype.hpp"

namespace weft {

// These throw if the result, or its negative, does not fit.
std::int64_t checked_sum(std::int64_t a, std::int64_t b);
std::int64_t checked_product(std::int64_t a, std::int64_t b);

class TypeBuilder {
 public:
  // Appends `blocks` blocks of `length` items each. The offset and the stride between blocks are in bytes.
  TypeBuilder& add(Datatype& type, std::int64_t length, std::int64_t offset = 0, std::int64_t blocks = 1,
                   std::int64_t stride = 0);
  // Replaces the bounds of all that has been added.
  TypeBuilder& resize(std::int64_t lb, std::int64_t extent);
  Ref<Datatype> finish();

 private:
  struct Bounds {
    std::int64_t lower;
    std::int64_t upper;
  };

  void add_to_signature(Datatype& type, std::int64_t items);

  Ref<Datatype> made_ = make_ref<Datatype>();
  std::vector<Layout> parts_;
  std::optional<Bounds> data_;
  std::optional<Bounds> natural_;  // of the blocks that were not resized
  std::optional<Bounds> fixed_;    // of those that were, which overrule the others
};

}  // namespace weft
