// The shapes in which collectives take their data. Like Buffer, they are views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mpi/datatype/buffer.hpp"
#include "mpi/datatype/op.hpp"

namespace weft {

// An array of the program's, of `int` or of the 64-bit integers of the large-count forms.
class Integers {
 public:
  Integers() = default;
  template <class T>
  Integers(const T* values) : values_(values), is_wide_(sizeof(T) == sizeof(std::int64_t)) {}

  explicit operator bool() const { return values_ != nullptr; }
  std::int64_t operator[](std::size_t index) const {
    return is_wide_ ? static_cast<const std::int64_t*>(values_)[index] : static_cast<const int*>(values_)[index];
  }

 private:
  const void* values_ = nullptr;
  bool is_wide_ = false;
};

// The datatypes of blocks that each have their own. That of an empty block may be missing.
struct TypeList : Object {
  struct Entry {
    Ref<Datatype> type;
    Gpu* gpu = nullptr;
  };

  std::vector<Entry> types;
};

// One block for each rank, or for each neighbour.
class Blocks {
 public:
  Blocks() = default;
  // Blocks like `first`, one after the other.
  explicit Blocks(const Buffer& first) : first_(first) {}
  // The v form: displacements count items of the origin's datatype.
  Blocks(const Buffer& origin, Integers counts, Integers displacements)
      : first_(origin), counts_(counts), displacements_(displacements) {}
  // The w form: displacements count bytes.
  Blocks(const void* origin, Integers counts, Integers displacements, Ref<TypeList> types)
      : first_(origin, 0), counts_(counts), displacements_(displacements), types_(std::move(types)) {}

  bool is_in_place() const { return first_.is_in_place(); }
  bool is_regular() const { return !counts_; }
  Datatype* type() const { return first_.type(); }

  Buffer operator[](int rank) const {
    if (is_regular()) return range(rank, 1);
    const auto count = static_cast<std::size_t>(counts_[rank]);
    if (!types_) return first_.items(displacements_[rank], count);
    const auto& [type, gpu] = types_->types[rank];
    return count == 0 ? Buffer() : Buffer(displaced(first_.base(), displacements_[rank]), count, *type, gpu);
  }
  // Several neighbouring blocks as one buffer. For regular blocks only.
  Buffer range(int rank, int ranks) const {
    return first_.items(rank * static_cast<std::ptrdiff_t>(first_.count()), ranks * first_.count());
  }

 private:
  Buffer first_;
  Integers counts_;
  Integers displacements_;
  Ref<TypeList> types_;
};

// The root of a reduction whose result all ranks get.
inline constexpr int everybody = -1;

struct Reduction {
  Buffer input;  // the same as `output` when in place
  Buffer output;
  Reducer reducer;
};

// A reduction whose result is shared out. The input is the whole vector, and the output is this rank's piece of it.
struct ScatteredReduction : Reduction {
  Integers counts;  // of each rank's piece, or none if all are equal
};

// What must outlive an argument's handles while an operation is under way.
inline bool keep(int /*rank*/) { return false; }
inline bool keep(const void* /*state*/) { return false; }
inline Ref<Datatype> keep(const Buffer& buffer) { return buffer.type(); }
inline Ref<Datatype> keep(const Blocks& blocks) { return blocks.type(); }
inline std::pair<Ref<Datatype>, Ref<Op>> keep(const Reduction& reduction) {
  return {reduction.input.type() != nullptr ? reduction.input.type() : reduction.output.type(), reduction.reducer.op()};
}

}  // namespace weft
