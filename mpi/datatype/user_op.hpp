// Reduction operations that a program supplies, and the calls about operations.
#pragma once

#include <mpi.h>

#include <variant>

#include "mpi/core/handles.hpp"
#include "mpi/datatype/op.hpp"

namespace weft {

using UserFunction = std::variant<MPI_User_function*, MPI_User_function_c*>;

class UserOp : public Op {
 public:
  UserOp(Process& process, UserFunction function)
      : Op(Operator::user, "the operation"), process_(process), function_(function) {}

  // As Reducer::combine().
  void combine(const Buffer& left, const Buffer& right, const Buffer& out) const;

 private:
  void accumulate(const Buffer& in, const Buffer& inout) const;

  Process& process_;
  UserFunction function_;
};

Ref<Op> op_create(Process& process, UserFunction function, int commute);
void op_free(Process& process, Owned<Op, MPI_Op> op);
inline bool op_commutative(const Op& op) { return op.is_commutative; }

struct LocalOperands {
  Buffer in;
  Buffer inout;
};
inline void reduce_local(const LocalOperands& operands, Op& op) {
  Reducer(op, *operands.in.type()).combine(operands.in, operands.inout, operands.inout);
}

}  // namespace weft
