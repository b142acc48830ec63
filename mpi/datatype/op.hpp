// Reduction operations.
#pragma once

#include <mpi.h>

#include <cstddef>

#include "mpi/core/object.hpp"
#include "mpi/datatype/buffer.hpp"

namespace weft {

struct Process;

// Sets out[i] = left[i] op right[i]. `out` is one of the two or overlaps neither.
using Kernel = void (*)(const void* left, const void* right, void* out, std::size_t count);

// The loop for this processor, or null if the standard does not define the operator on the element.
Kernel find_kernel(Operator what, Element element);

class Op : public Object {
 public:
  Op(Operator its_operator, const char* its_name) : what(its_operator), name(its_name) {}

  const Operator what;
  const char* const name;
  bool is_commutative = true;
};

// A new object for a predefined handle, or nothing if `handle` is not one.
Ref<Op> make_predefined(MPI_Op handle);

WEFT_INLINE Gpu* gpu_among(const Buffer& left, const Buffer& right, const Buffer& out) {
  return out.gpu() != nullptr ? out.gpu() : right.gpu() != nullptr ? right.gpu() : left.gpu();
}

// An operation bound to a datatype.
class Reducer {
 public:
  Reducer() = default;
  // Throws if the two do not go together.
  Reducer(Op& op, const Datatype& type);

  Op* op() const { return op_; }
  bool is_commutative() const { return op_->is_commutative; }
  // If so, combine() drops the lock and runs the program's code, which may call MPI.
  bool is_user_defined() const { return op_->what == Operator::user; }

  // Sets out = left op right, where `left` stands for the lower ranks. `out` is one of the two or overlaps neither.
  // A user's operation is cheapest when `out` is `right`.
  void combine(const Buffer& left, const Buffer& right, const Buffer& out) const {
    if (kernel_ != nullptr && gpu_among(left, right, out) == nullptr) [[likely]] {
      kernel_(left.base(), right.base(), out.base(), out.count());
    } else {
      combine_slowly(left, right, out);
    }
  }

 private:
  void combine_slowly(const Buffer& left, const Buffer& right, const Buffer& out) const;

  Op* op_ = nullptr;
  Kernel kernel_ = nullptr;  // only for a predefined operation on a predefined datatype
};

}  // namespace weft
