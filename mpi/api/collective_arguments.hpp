// The checks for the arguments of collectives. An argument that the standard calls insignificant on a rank is not
// looked at there.
#pragma once

#include <limits>
#include <tuple>

#include "mpi/api/p2p_arguments.hpp"
#include "mpi/coll/arguments.hpp"

namespace weft::arg {

inline int root(Process& /*process*/, Named<int> rank, const Comm& comm) {
  const bool is_in_roots_group = comm.is_inter() && (rank.value == MPI_ROOT || rank.value == MPI_PROC_NULL);
  if (!is_rank(rank.value, comm) && !is_in_roots_group) {
    fail_rank(MPI_ERR_ROOT, rank, comm,
              comm.is_inter() ? " in its remote group; the root's own group passes MPI_ROOT or MPI_PROC_NULL" : "");
  }
  return rank.value;
}

inline bool is_root(int root, const Comm& comm) { return root == (comm.is_inter() ? MPI_ROOT : comm.rank); }
// On an intercommunicator, the root's group has no data of its own for the root.
inline bool has_part(int root) { return root >= 0; }
// An intercommunicator has no in-place forms, so there MPI_IN_PLACE is left to fail as an address.
inline bool is_in_place(const void* address, const Comm& comm) { return address == MPI_IN_PLACE && !comm.is_inter(); }

[[noreturn]] WEFT_COLD inline void fail_aliased(const char* in_place_name) {
  fail(MPI_ERR_BUFFER, "sendbuf and recvbuf share memory; to work in one buffer, pass MPI_IN_PLACE as ", in_place_name);
}

WEFT_INLINE void check_apart(const Buffer& one, const Buffer& other, const char* in_place_name) {
  if (one.start() == other.start() && one.bytes() > 0 && other.bytes() > 0) fail_aliased(in_place_name);
}

// These look only at a rank's own block, which is where a program goes wrong that means MPI_IN_PLACE.
inline void apart(Process& /*process*/, const Buffer& own, const Blocks& all, const Comm& comm) {
  if (!comm.is_inter()) check_apart(own, all[comm.rank], "sendbuf");
}
inline void apart(Process& process, const Blocks& out, const Blocks& in, const Comm& comm) {
  if (!comm.is_inter()) apart(process, out[comm.rank], in, comm);
}
inline void apart(Process& process, const Buffer& own, const Blocks& all, int root, const Comm& comm) {
  if (comm.rank == root) apart(process, own, all, comm);
}
inline void apart(Process& /*process*/, const Blocks& all, const Buffer& own, int root, const Comm& comm) {
  if (comm.rank == root && !comm.is_inter()) check_apart(own, all[root], "recvbuf");
}

template <class Count>
WEFT_INLINE Buffer broadcast_buffer(Process& process, Named<void*> address, Named<Count> count,
                                    Named<MPI_Datatype> datatype, int root) {
  return root == MPI_PROC_NULL ? Buffer() : buffer(process, address, count, datatype);
}

// A rank's own contribution, which may be in place already.
template <class Address, class Count>
Buffer own_part(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype,
                const Comm& comm) {
  return is_in_place(address.value, comm) ? Buffer::in_place() : buffer(process, address, count, datatype);
}

template <class Address, class Count>
Buffer rooted_part(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype, int root,
                   const Comm& comm) {
  if (!has_part(root)) return {};
  return is_root(root, comm) ? own_part(process, address, count, datatype, comm)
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

// From MPI_BOTTOM, `offset` may be the block's address.
template <class Address>
void check_block(Named<Address> address, Named<std::size_t> count, MPI_Aint offset, const Datatype& type) {
  if (count_of(Named{static_cast<MPI_Count>(count.value), count.name}, type) > 0 &&
      reinterpret_cast<std::uintptr_t>(address.value) <= 1 && (address.value != nullptr || offset < lowest_address)) {
    check_address(address.name, address.value, type);
  }
}

// The v form, with `length` blocks. With none, the arrays may be null.
template <class Address, class Count, class Displacement>
Blocks listed_blocks(Process& process, Named<Address> address, Named<const Count*> counts,
                     Named<const Displacement*> displacements, Named<MPI_Datatype> datatype, int length) {
  Datatype& type = committed(process, datatype);
  Buffer some_block;
  for (int index = 0; index < length; ++index) {
    pointer(process, counts);
    const std::size_t count = count_at(counts, index);
    check_block(address, {count, counts.name}, pointer(process, displacements)[index], type);
    if (count > 0) some_block = Buffer(address.value, 0, type).items(displacements.value[index], count);
  }
  Gpu* const gpu = gpu_of(process, some_block.base(), some_block.count(), &type);
  return {Buffer(address.value, 0, type, gpu), counts.value, displacements.value};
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
    list->types[index] = {&type, gpu_of(process, displaced(address.value, displacements.value[index]), count, &type)};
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
  return is_root(root, comm) ? blocks(process, address, count, datatype, comm) : Blocks();
}

template <class Address, class Count, class Displacement>
Blocks blocks(Process& process, Named<Address> address, Named<const Count*> counts,
              Named<const Displacement*> displacements, Named<MPI_Datatype> datatype, int root, const Comm& comm) {
  return is_root(root, comm) ? blocks(process, address, counts, displacements, datatype, comm) : Blocks();
}

// With no root among `rest`, the blocks may be in place. The communicator comes last.
template <class... Rest>
Blocks sent_blocks(Process& process, Named<const void*> address, const Rest&... rest) {
  const Comm& comm = std::get<sizeof...(Rest) - 1>(std::tie(rest...));
  if (!(std::is_same_v<Rest, int> || ...) && is_in_place(address.value, comm)) return Blocks(Buffer::in_place());
  return blocks(process, address, rest...);
}

// Where the input has `total` items and the output `count`.
template <class Count, class Total>
WEFT_INLINE Reduction reduction_of(Process& process, Named<const void*> input, Named<void*> output, Named<Total> total,
                                   Named<Count> count, Named<MPI_Datatype> datatype, Named<MPI_Op> op,
                                   const Comm& comm) {
  const Buffer result = buffer(process, output, count, datatype);
  const bool in_place = is_in_place(input.value, comm);
  const Buffer own = buffer(process, in_place ? Named<const void*>{output.value, output.name} : input, total, datatype);
  if (input.value == output.value && own.bytes() > 0) fail_aliased(input.name);
  return {own, result, Reducer(object(process, op), *result.type())};
}

template <class Count>
WEFT_INLINE Reduction reduction(Process& process, Named<const void*> input, Named<void*> output, Named<Count> count,
                                Named<MPI_Datatype> datatype, Named<MPI_Op> op, const Comm& comm) {
  return reduction_of(process, input, output, count, count, datatype, op, comm);
}

template <class Count>
Reduction reduction(Process& process, Named<const void*> input, Named<void*> output, Named<Count> count,
                    Named<MPI_Datatype> datatype, Named<MPI_Op> op, int root, const Comm& comm) {
  if (root == MPI_PROC_NULL) return {};
  if (root == comm.rank && !comm.is_inter()) return reduction(process, input, output, count, datatype, op, comm);
  const Buffer data =
      has_part(root) ? buffer(process, input, count, datatype) : buffer(process, output, count, datatype);
  const Reducer reducer(object(process, op), *data.type());
  return has_part(root) ? Reduction{data, {}, reducer} : Reduction{{}, data, reducer};
}

template <class Count>
Reduction prefix_reduction(Process& process, Named<const void*> input, Named<void*> output, Named<Count> count,
                           Named<MPI_Datatype> datatype, Named<MPI_Op> op, const Comm& comm) {
  if (comm.is_inter()) fail(MPI_ERR_COMM, comm.label(), " is an intercommunicator, on which there are no scans");
  return reduction(process, input, output, count, datatype, op, comm);
}

// Rank 0 gets no result.
template <class Count>
Reduction exclusive_reduction(Process& process, Named<const void*> input, Named<void*> output, Named<Count> count,
                              Named<MPI_Datatype> datatype, Named<MPI_Op> op, const Comm& comm) {
  if (comm.rank != 0 || comm.is_inter()) return prefix_reduction(process, input, output, count, datatype, op, comm);
  return reduction_of(process, input, output, count, Named{0, count.name}, datatype, op, comm);
}

[[noreturn]] WEFT_COLD inline void fail_total(const char* name) {
  fail(MPI_ERR_COUNT, "the sum of ", name, " over all ranks is more than an MPI_Count holds");
}

template <class Count>
ScatteredReduction scattered_reduction(Process& process, Named<const void*> input, Named<void*> output,
                                       Named<Count> count, Named<MPI_Datatype> datatype, Named<MPI_Op> op,
                                       const Comm& comm) {
  const auto each = static_cast<MPI_Count>(not_negative(count, MPI_ERR_COUNT));
  if (each > std::numeric_limits<MPI_Count>::max() / comm.size()) fail_total(count.name);
  return {reduction_of(process, input, output, Named{each * comm.size(), count.name}, count, datatype, op, comm), {}};
}

template <class Count>
ScatteredReduction scattered_reduction(Process& process, Named<const void*> input, Named<void*> output,
                                       Named<const Count*> counts, Named<MPI_Datatype> datatype, Named<MPI_Op> op,
                                       const Comm& comm) {
  pointer(process, counts);
  MPI_Count total = 0;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const auto count = static_cast<MPI_Count>(count_at(counts, rank));
    if (count > std::numeric_limits<MPI_Count>::max() - total) fail_total(counts.name);
    total += count;
  }
  const Named own{counts.value[comm.rank], counts.name};
  return {reduction_of(process, input, output, Named{total, counts.name}, own, datatype, op, comm), counts.value};
}

}  // namespace weft::arg
