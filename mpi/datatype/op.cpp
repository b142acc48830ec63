#include "mpi/datatype/op.hpp"

#include <utility>

#include "mpi/core/error.hpp"
#include "mpi/core/names.hpp"
#include "mpi/datatype/user_op.hpp"

namespace weft {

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

Reducer::Reducer(Op& op, const Datatype& type) : op_(&op), kernel_(find_kernel(op.what, type.element)) {
  if (kernel_ != nullptr || is_user_defined()) return;
  if (op.what == Operator::replace || op.what == Operator::no_op) {
    fail(MPI_ERR_OP, op.name, " is only for one-sided accumulates");
  }
  const bool needs_pair = op.what == Operator::minloc || op.what == Operator::maxloc;
  fail(MPI_ERR_OP, op.name, " is not defined on ", type.label(),
       needs_pair ? "; it needs pairs of a value and an index, such as MPI_DOUBLE_INT" : "");
}

void Reducer::combine_slowly(const Buffer& left, const Buffer& right, const Buffer& out) const {
  if (out.count() > 0) static_cast<UserOp*>(op_)->combine(left, right, out);
}

}  // namespace weft
