#include "mpi/datatype/user_op.hpp"

#include <algorithm>
#include <limits>

#include "mpi/core/process.hpp"
#include "mpi/datatype/scratch.hpp"

namespace weft {
namespace {

// The function's count may be too narrow for the buffer.
template <class Count>
void call_in_pieces(void (*function)(void*, void*, Count*, MPI_Datatype*), const Buffer& in, const Buffer& inout,
                    MPI_Datatype type) {
  constexpr std::size_t most = std::numeric_limits<Count>::max();
  for (std::size_t done = 0; done < inout.count(); done += most) {
    auto count = static_cast<Count>(std::min(most, inout.count() - done));
    MPI_Datatype handle = type;
    const auto first = static_cast<std::ptrdiff_t>(done);
    function(in.items(first, count).base(), inout.items(first, count).base(), &count, &handle);
  }
}

}  // namespace

void UserOp::accumulate(const Buffer& in, const Buffer& inout) const {
  // The program may have freed its handle while a nonblocking reduction was under way. It is then lent a new one.
  Datatype& type = *inout.type();
  const bool is_lent = type.handle == 0;
  MPI_Datatype given = is_lent ? process_.datatypes.publish(type) : reinterpret_cast<MPI_Datatype>(type.handle);
  const Ref<Datatype> kept(&type);
  {
    const Unlocked unlocked(process_.lock);
    std::visit([&](auto* function) { call_in_pieces(function, in, inout, given); }, function_);
  }
  if (is_lent && type.handle != 0) process_.datatypes.retire(type);
}

// The operands keep their order even if the operation is said to commute, so that all ranks get the same bits.
void UserOp::combine(const Buffer& left, const Buffer& right, const Buffer& out) const {
  if (gpu_among(left, right, out) != nullptr) {
    // The program's function runs on the host.
    const Scratch result = Scratch::host_copy(process_.pool, right);
    accumulate(Scratch::host_copy(process_.pool, left).buffer(), result.buffer());
    copy(result.buffer(), out);
  } else if (out.base() == left.base() && out.base() != right.base()) {
    const Scratch result(process_.pool, out);
    combine(left, right, result.buffer());
    copy(result.buffer(), out);
  } else {
    copy(right, out);
    accumulate(left, out);
  }
}

Ref<Op> op_create(Process& process, UserFunction function, int commute) {
  Ref<Op> op(new UserOp(process, function));
  op->is_commutative = commute != 0;
  return op;
}

void op_free(Process& process, Owned<Op, MPI_Op> op) {
  if (op.object.what != Operator::user) fail(MPI_ERR_OP, op.object.name, " is predefined, and cannot be freed");
  op.free(process.ops);
}

}  // namespace weft
