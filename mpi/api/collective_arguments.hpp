// The checks for the arguments of collectives. An argument that the standard calls insignificant on a rank is not
// looked at there.
#pragma once

#include "mpi/api/p2p_arguments.hpp"
#include "mpi/coll/arguments.hpp"

namespace weft::arg {

inline int root(Process& /*process*/, Named<int> rank, const Comm& comm) {
  if (!is_rank(rank.value, comm)) fail_rank(MPI_ERR_ROOT, rank, comm, "");
  return rank.value;
}

template <class Count>
Buffer broadcast_buffer(Process& process, Named<void*> address, Named<Count> count, Named<MPI_Datatype> datatype,
                        int /*root*/) {
  return buffer(process, address, count, datatype);
}

// A rank's own contribution, which may be in place already.
template <class Address, class Count>
Buffer own_part(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype,
                const Comm& /*comm*/) {
  return address.value == MPI_IN_PLACE ? Buffer::in_place() : buffer(process, address, count, datatype);
}

template <class Address, class Count>
Buffer rooted_part(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype, int root,
                   const Comm& comm) {
  return comm.rank == root ? own_part(process, address, count, datatype, comm)
                           : buffer(process, address, count, datatype);
}

template <class Address, class Count>
Blocks blocks(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype,
              const Comm& /*comm*/) {
  return Blocks(buffer(process, address, count, datatype));
}

template <class Count>
std::size_t count_at(Named<const Count*> counts, int index) {
  const Count count = counts.value[index];
  if (count < 0) fail(MPI_ERR_COUNT, counts.name, '[', index, "] is ", count, ", but it must be 0 or more");
  return static_cast<std::size_t>(count);
}

template <class Address>
void check_block(Named<Address> address, Named<std::size_t> count, MPI_Aint displacement, const Datatype& type) {
  if (count_of(Named{static_cast<MPI_Count>(count.value), count.name}, type) > 0 &&
      (displacement == 0 || address.value != nullptr)) {
    check_address(address.name, address.value, type);
  }
}

// The v form, with `length` blocks. With none, the arrays may be null.
template <class Address, class Count, class Displacement>
Blocks listed_blocks(Process& process, Named<Address> address, Named<const Count*> counts,
                     Named<const Displacement*> displacements, Named<MPI_Datatype> datatype, int length) {
  Datatype& type = committed(process, datatype);
  for (int index = 0; index < length; ++index) {
    pointer(process, counts);
    check_block(address, {count_at(counts, index), counts.name}, pointer(process, displacements)[index], type);
  }
  return {Buffer(address.value, 0, type), counts.value, displacements.value};
}

// The w form. The datatype of an empty block is not looked at, as programs often leave it null.
template <class Address, class Count, class Displacement>
Blocks listed_blocks(Process& process, Named<Address> address, Named<const Count*> counts,
                     Named<const Displacement*> displacements, Named<const MPI_Datatype*> datatypes, int length) {
  const Ref<TypeList> list = make_ref<TypeList>();
  list->types.resize(length);
  for (int index = 0; index < length; ++index) {
    pointer(process, counts);
    const std::size_t count = count_at(counts, index);
    if (count == 0) continue;
    Datatype& type = committed(process, Named{pointer(process, datatypes)[index], datatypes.name});
    check_block(address, {count, counts.name}, pointer(process, displacements)[index], type);
    list->types[index] = &type;
  }
  return {address.value, counts.value, displacements.value, list};
}

template <class Address, class Count, class Displacement, class Types>
Blocks blocks(Process& process, Named<Address> address, Named<const Count*> counts,
              Named<const Displacement*> displacements, Named<Types> datatypes, const Comm& comm) {
  return listed_blocks(process, address, counts, displacements, datatypes, comm.peers->size());
}

template <class Address, class Count>
Blocks blocks(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype, int root,
              const Comm& comm) {
  return comm.rank == root ? blocks(process, address, count, datatype, comm) : Blocks();
}

template <class Address, class Count, class Displacement>
Blocks blocks(Process& process, Named<Address> address, Named<const Count*> counts,
              Named<const Displacement*> displacements, Named<MPI_Datatype> datatype, int root, const Comm& comm) {
  return comm.rank == root ? blocks(process, address, counts, displacements, datatype, comm) : Blocks();
}

// With no root among `rest`, the blocks may be in place.
template <class... Rest>
Blocks sent_blocks(Process& process, Named<const void*> address, const Rest&... rest) {
  if (!(std::is_same_v<Rest, int> || ...) && address.value == MPI_IN_PLACE) return Blocks(Buffer::in_place());
  return blocks(process, address, rest...);
}

template <class Count>
Reduction reduction(Process& process, Named<const void*> input, Named<void*> output, Named<Count> count,
                    Named<MPI_Datatype> datatype, Named<MPI_Op> op, const Comm& /*comm*/) {
  const Buffer result = buffer(process, output, count, datatype);
  if (input.value == output.value && input.value != nullptr && result.bytes() > 0) {
    fail(MPI_ERR_BUFFER, input.name, " and ", output.name, " are the same buffer; pass MPI_IN_PLACE as ", input.name);
  }
  const Buffer own = input.value == MPI_IN_PLACE ? result : buffer(process, input, count, datatype);
  return {own, result, Reducer(object(process, op), *result.type())};
}

template <class Count>
Reduction reduction(Process& process, Named<const void*> input, Named<void*> output, Named<Count> count,
                    Named<MPI_Datatype> datatype, Named<MPI_Op> op, int root, const Comm& comm) {
  if (comm.rank == root) return reduction(process, input, output, count, datatype, op, comm);
  const Buffer own = buffer(process, input, count, datatype);
  return {own, {}, Reducer(object(process, op), *own.type())};
}

}  // namespace weft::arg
