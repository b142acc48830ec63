// The check for the operands of MPI_Reduce_local.
#pragma once

#include "mpi/api/p2p_arguments.hpp"
#include "mpi/datatype/user_op.hpp"

namespace weft::arg {

template <class Count>
LocalOperands local_operands(Process& process, Named<const void*> in, Named<void*> inout, Named<Count> count,
                             Named<MPI_Datatype> datatype) {
  const LocalOperands operands{buffer(process, in, count, datatype), buffer(process, inout, count, datatype)};
  if (in.value == inout.value && operands.in.bytes() > 0) {
    fail(MPI_ERR_BUFFER, in.name, " and ", inout.name, " are the same buffer");
  }
  return operands;
}

}  // namespace weft::arg
