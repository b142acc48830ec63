#include "mpi/datatype/op.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "mpi/core/error.hpp"
#include "mpi/core/names.hpp"
#include "mpi/datatype/user_op.hpp"

namespace weft {
namespace {

// Copies pieces of the operands into plain arrays of their element, for the kernel.
void combine_scattered(Kernel kernel, Datatype& element, const Buffer& left, const Buffer& right, const Buffer& out) {
  using Stage = std::array<std::byte, 4096>;
  Stage lefts;
  Stage rights;
  const std::size_t most = sizeof(Stage) / element.extent * element.size;
  for (std::size_t done = 0; done < out.bytes(); done += most) {
    const std::size_t bytes = std::min(most, out.bytes() - done);
    const std::size_t count = bytes / element.size;
    copy(left, done, {lefts.data(), count, element}, 0, bytes);
    copy(right, done, {rights.data(), count, element}, 0, bytes);
    kernel(lefts.data(), rights.data(), rights.data(), count);
    copy({rights.data(), count, element}, 0, out, done, bytes);
  }
}

}  // namespace

Ref<Op> make_predefined(MPI_Op handle) {
  using enum Operator;
  const std::pair<MPI_Op, Operator> operators[] = {
      {MPI_SUM, sum},       {MPI_PROD, prod},     {MPI_MIN, min},         {MPI_MAX, max},    {MPI_BAND, band},
      {MPI_BOR, bor},       {MPI_BXOR, bxor},     {MPI_LAND, land},       {MPI_LOR, lor},    {MPI_LXOR, lxor},
      {MPI_MINLOC, minloc}, {MPI_MAXLOC, maxloc}, {MPI_REPLACE, replace}, {MPI_NO_OP, no_op}};
  for (const auto& [its_handle, what] : operators) {
    if (its_handle != handle) continue;
    Ref<Op> op = make_ref<Op>(what, find_predefined_handle(handle)->name);
    op->is_commutative = what != replace && what != no_op;
    return op;
  }
  return {};
}

Reducer::Reducer(Op& op, const Datatype& type) : op_(&op) {
  if (is_user_defined()) return;
  const Datatype* element = type.is_predefined ? &type : type.common_element.get();
  const Kernel kernel = element != nullptr ? find_kernel(op.what, element->element) : nullptr;
  if (type.is_predefined) kernel_ = kernel;
  if (kernel != nullptr) return;
  if (op.what == Operator::replace || op.what == Operator::no_op) {
    fail(MPI_ERR_OP, op.name, " is only for one-sided accumulates");
  }
  if (type.size == 0) return;
  if (element == nullptr) {
    fail(MPI_ERR_OP, op.name, " needs elements of one type, but ", type.label(), " mixes several; see MPI_Op_create");
  }
  const bool needs_pair = op.what == Operator::minloc || op.what == Operator::maxloc;
  fail(MPI_ERR_OP, op.name, " is not defined on ", element->label(),
       needs_pair ? "; it needs pairs of a value and an index, such as MPI_DOUBLE_INT" : "");
}

void Reducer::combine_slowly(const Buffer& left, const Buffer& right, const Buffer& out) const {
  if (out.bytes() == 0) return;
  if (is_user_defined()) return static_cast<UserOp*>(op_)->combine(left, right, out);
  Gpu* const gpu = gpu_among(left, right, out);
  if (gpu != nullptr && gpu->try_combine(op_->what, left, right, out)) return;
  Datatype& element = *out.type()->element_type();
  const Kernel kernel = find_kernel(op_->what, element.element);
  if (gpu == nullptr && out.is_contiguous() && std::cmp_equal(element.size, element.extent)) {
    kernel(left.start(), right.start(), out.start(), out.bytes() / element.size);
  } else {
    combine_scattered(kernel, element, left, right, out);
  }
}

}  // namespace weft
