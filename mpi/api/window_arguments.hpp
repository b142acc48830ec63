// The checks for windows and for the targets of their accesses.
#pragma once

#include "mpi/api/object_arguments.hpp"
#include "mpi/api/p2p_arguments.hpp"
#include "mpi/rma/access.hpp"
#include "mpi/rma/hints.hpp"

namespace weft::arg {

inline Region window_memory(Process& process, Named<void*> base, Named<MPI_Aint> size) {
  const std::size_t bytes = memory_size(process, size);
  if (base.value == nullptr && bytes > 0) fail(MPI_ERR_BASE, base.name, " is a null pointer");
  return {static_cast<std::byte*>(base.value), bytes};
}

template <class Unit>
MPI_Aint displacement_unit(Process& /*process*/, Named<Unit> unit) {
  if (unit.value <= 0) fail(MPI_ERR_DISP, unit.name, " is ", unit.value, ", but it must be 1 or more");
  return unit.value;
}

WEFT_INLINE int target_rank(Process& /*process*/, Named<int> rank, const Window& window) {
  if (static_cast<unsigned>(rank.value) >= static_cast<unsigned>(window.size) && rank.value != MPI_PROC_NULL) {
    fail(MPI_ERR_RANK, rank.name, " is ", rank.value, ", but the window has ranks 0 to ", window.size - 1);
  }
  return rank.value;
}

template <class Count>
WEFT_INLINE Remote remote(Process& process, Named<int> rank, Named<MPI_Aint> displacement, Named<Count> count,
                          Named<MPI_Datatype> datatype, const Window& window) {
  Datatype& type = type_for(process, count, datatype);
  return {target_rank(process, rank, window), displacement.value, count_of(count, type, datatype.name), &type};
}

WEFT_INLINE Remote remote_item(Process& process, Named<MPI_Datatype> datatype, Named<int> rank,
                               Named<MPI_Aint> displacement, const Window& window) {
  Datatype& type = object(process, datatype);
  if (!type.is_predefined) fail(MPI_ERR_TYPE, datatype.name, " must be a predefined datatype");
  return {target_rank(process, rank, window), displacement.value, 1, &type};
}

WEFT_INLINE Remote comparable_item(Process& process, Named<MPI_Datatype> datatype, Named<int> rank,
                                   Named<MPI_Aint> displacement, const Window& window) {
  const Remote item = remote_item(process, datatype, rank, displacement, window);
  const Family family = item.type->element.family;
  if (!is_integer(family) && family != Family::logical && family != Family::byte) {
    fail(MPI_ERR_TYPE, datatype.name, " is ", item.type->label(), ", but it must be an integer, a logical or a byte");
  }
  return item;
}

WEFT_INLINE const Op& predefined_op(Process& process, Named<MPI_Op> handle) {
  const Op& op = object(process, handle);
  if (op.what == Operator::user) fail(MPI_ERR_OP, handle.name, " must be a predefined operation");
  return op;
}

template <class Address>
WEFT_INLINE Address item_address(Process& /*process*/, Named<Address> address, const Remote& item) {
  if (address.value == nullptr && item.rank != MPI_PROC_NULL) fail_address(address.name, address.value);
  return address.value;
}

// MPI_NO_OP ignores the origin's arguments.
WEFT_INLINE const void* operand_address(Process& process, Named<const void*> address, const Remote& item,
                                        const Op& op) {
  return op.what == Operator::no_op ? nullptr : item_address(process, address, item);
}

template <class Count>
WEFT_INLINE Buffer operand(Process& process, Named<const void*> address, Named<Count> count,
                           Named<MPI_Datatype> datatype, const Op& op) {
  return op.what == Operator::no_op ? Buffer() : buffer(process, address, count, datatype);
}

inline rma::LockMode lock_mode(Process& /*process*/, Named<int> type) {
  if (type.value == MPI_LOCK_SHARED) return rma::LockMode::shared;
  if (type.value == MPI_LOCK_EXCLUSIVE) return rma::LockMode::exclusive;
  fail(MPI_ERR_LOCKTYPE, type.name, " is ", type.value, ", but it must be MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE");
}

inline int assertions(Process& /*process*/, Named<int> bits) {
  constexpr int known = MPI_MODE_NOCHECK | MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT | MPI_MODE_NOSTORE | MPI_MODE_NOSUCCEED;
  if ((bits.value & ~known) == 0) return bits.value;
  fail(MPI_ERR_ASSERT, bits.name, " is ", bits.value, ", but it must be 0 or made of the MPI_MODE_NO... constants");
}

inline AnyWinKey any_win_key(Process& process, Named<int> number) {
  return {number.value, is_predefined_win_key(number.value) ? nullptr : &keyval<MPI_Win>(process, number)};
}

}  // namespace weft::arg
