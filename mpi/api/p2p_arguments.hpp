// The checks for buffers, ranks, tags and requests.
#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include "mpi/api/arguments.hpp"
#include "mpi/gpu/locate.hpp"
#include "mpi/p2p/send_buffer.hpp"

namespace weft::arg {

[[noreturn]] void fail_rank(int error_class, Named<int> rank, const Comm& comm, const char* also_valid);
[[noreturn]] void fail_address(const char* name, const void* address);
[[noreturn]] void fail_uncommitted(const char* name);
void check_count_fits(const char* name, std::size_t count, const Datatype& type);

// `address` is about to be used for some data. With absolute displacements, null is MPI_BOTTOM and is fine.
void check_address(const char* name, const void* address, const Datatype& type);
// No system puts a program's data below this.
inline constexpr std::ptrdiff_t lowest_address = 4096;

WEFT_INLINE Datatype& committed(Process& process, Named<MPI_Datatype> datatype) {
  Datatype& type = object(process, datatype);
  if (!type.is_committed()) fail_uncommitted(datatype.name);
  return type;
}

// One test covers both an overflow and a datatype that is not committed.
template <class Count>
WEFT_INLINE std::size_t count_of(Named<Count> count, const Datatype& type, const char* type_name = "datatype") {
  const std::size_t items = not_negative(count, MPI_ERR_COUNT);
  if ((items | type.count_guard) > std::numeric_limits<int>::max()) [[unlikely]] {
    if (!type.is_committed()) fail_uncommitted(type_name);
    check_count_fits(count.name, items, type);
  }
  return items;
}

template <class Count>
WEFT_INLINE Datatype& type_for(Process& process, Named<Count> count, Named<MPI_Datatype> datatype) {
  // Programs give no datatype for no data, and the other libraries let them.
  if (datatype.value == MPI_DATATYPE_NULL && count.value == 0) [[unlikely]] {
    datatype.value = MPI_BYTE;
  }
  return object(process, datatype);
}

template <class Address, class Count>
WEFT_INLINE Buffer buffer(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype) {
  Datatype& type = type_for(process, count, datatype);
  const std::size_t items = count_of(count, type, datatype.name);
  if (reinterpret_cast<std::uintptr_t>(address.value) <= 1 && items > 0) [[unlikely]] {
    check_address(address.name, address.value, type);
  }
  return {address.value, items, type, gpu_of(process, address.value, items, &type)};
}

WEFT_INLINE bool is_rank(int rank, const Comm& comm) {
  return static_cast<unsigned>(rank) < static_cast<unsigned>(comm.peers->size());
}

WEFT_INLINE int destination(Process& /*process*/, Named<int> rank, const Comm& comm) {
  if (!is_rank(rank.value, comm) && rank.value != MPI_PROC_NULL) fail_rank(MPI_ERR_RANK, rank, comm, "");
  return rank.value;
}

WEFT_INLINE int source(Process& process, Named<int> rank, const Comm& comm) {
  return rank.value == MPI_ANY_SOURCE ? rank.value : destination(process, rank, comm);
}

WEFT_INLINE int send_tag(Process& /*process*/, Named<int> tag) {
  if (tag.value < 0) {
    fail(MPI_ERR_TAG, tag.name, " is ", tag.value,
         tag.value == MPI_ANY_TAG ? " (MPI_ANY_TAG, which only receives)" : "", ", but tags are 0 to ",
         std::numeric_limits<int>::max());
  }
  return tag.value;
}

WEFT_INLINE int receive_tag(Process& process, Named<int> tag) {
  return tag.value == MPI_ANY_TAG ? tag.value : send_tag(process, tag);
}

template <class Count>
SendBuffer::Space attached(Process& /*process*/, Named<void*> address, Named<Count> size) {
  if (address.value == MPI_BUFFER_AUTOMATIC) return {address.value, 0};
  const std::size_t bytes = not_negative(size, MPI_ERR_ARG);
  if (address.value == nullptr && bytes > 0) fail_address(address.name, address.value);
  return {address.value, bytes};
}

WEFT_INLINE MPI_Request request(Process& process, Named<MPI_Request> handle) {
  if (handle.value != MPI_REQUEST_NULL) object(process, handle);
  return handle.value;
}

WEFT_INLINE MPI_Request& inout_request(Process& process, Named<MPI_Request*> place) {
  request(process, {output(process, place), place.name});
  return *place.value;
}

[[noreturn]] void fail_request_at(Process& process, const char* array, std::size_t index, MPI_Request handle);

template <class Handle>
WEFT_INLINE std::span<Handle> requests(Process& process, Named<int> count, Named<Handle*> array) {
  const std::size_t length = not_negative(count, MPI_ERR_COUNT);
  const std::span<Handle> handles(length > 0 ? pointer(process, array) : nullptr, length);
  for (std::size_t index = 0; index < length; ++index) {
    if (process.requests.find(handles[index]) == nullptr && handles[index] != MPI_REQUEST_NULL) {
      fail_request_at(process, array.name, index, handles[index]);
    }
  }
  return handles;
}

// The whole of a partitioned buffer.
template <class Address, class Count>
Buffer partitioned_buffer(Process& process, Named<Address> address, Named<int> partitions, Named<Count> count,
                          Named<MPI_Datatype> datatype) {
  const Buffer one = buffer(process, address, count, datatype);
  const std::size_t parts = not_negative(partitions, MPI_ERR_ARG);
  if (one.count() > 0 && parts > std::numeric_limits<std::ptrdiff_t>::max() / std::max(one.count(), one.bytes())) {
    fail(MPI_ERR_COUNT, partitions.value, " partitions of ", count.value, " items are more than any memory holds");
  }
  return one.items(0, parts * one.count());
}

template <class Address, class Count>
std::pair<Buffer, int> partitions(Process& process, Named<Address> address, Named<int> number, Named<Count> count,
                                  Named<MPI_Datatype> datatype) {
  return {partitioned_buffer(process, address, number, count, datatype), number.value};
}

inline std::span<const int> partition_list(Process& process, Named<int> length, Named<const int*> array) {
  return {length.value > 0 ? pointer(process, array) : nullptr, not_negative(length, MPI_ERR_ARG)};
}

inline int* indices(Process& process, Named<int*> array, std::span<const MPI_Request> handles) {
  return handles.empty() ? array.value : pointer(process, array);
}

}  // namespace weft::arg
