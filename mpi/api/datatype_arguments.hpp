// The checks for the arguments of datatype constructors and of packing.
#pragma once

#include <cstdint>
#include <vector>

#include "mpi/api/p2p_arguments.hpp"
#include "mpi/datatype/constructors.hpp"
#include "mpi/datatype/contents.hpp"
#include "mpi/datatype/packing.hpp"

namespace weft::arg {

template <class Count>
inline constexpr bool is_large_count = sizeof(Count) > sizeof(int);

template <class Count>
BlockCount block_count(Process& /*process*/, Named<Count> count) {
  not_negative(count, MPI_ERR_COUNT);
  return {count.value, is_large_count<Count>};
}

template <class Count>
std::int64_t element_count(Process& process, Named<Count> count) {
  return block_count(process, count).value;
}

template <class Count>
std::int64_t block_length(Process& /*process*/, Named<Count> length) {
  return static_cast<std::int64_t>(not_negative(length, MPI_ERR_ARG));
}

template <class T>
Numbers numbers(Process& process, Named<const T*> array, std::int64_t length) {
  return length == 0 ? Numbers() : Numbers(pointer(process, array), array.value + length);
}

template <class T>
Numbers numbers(Process& process, Named<const T*> array, BlockCount count) {
  return numbers(process, array, count.value);
}

Numbers each_at_least(std::int64_t least, const char* name, Numbers values);

template <class Count>
Numbers block_lengths(Process& process, Named<const Count*> array, BlockCount count) {
  return each_at_least(0, array.name, numbers(process, array, count));
}

std::vector<Ref<Datatype>> block_types(Process& process, Named<const MPI_Datatype*> array, BlockCount count);

int array_dimensions(Process& process, Named<int> dimensions);
int array_order(Process& process, Named<int> order);

template <class Count>
Counted<Numbers> array_sizes(Process& process, Named<const Count*> array, int dimensions) {
  return {each_at_least(1, array.name, numbers(process, array, dimensions)), is_large_count<Count>};
}

template <class T, class Count>
Room<T> room(Named<T*> array, Named<Count> length) {
  return {array.value, not_negative(length, MPI_ERR_ARG), array.name, length.name};
}

inline ContentsRoom contents_room(Process& /*process*/, Named<int> max_integers, Named<int> max_addresses,
                                  Named<int> max_types, Named<int*> integers, Named<MPI_Aint*> addresses,
                                  Named<MPI_Datatype*> types) {
  return {room(integers, max_integers), room(addresses, max_addresses), {}, room(types, max_types), false};
}

inline ContentsRoom contents_room(Process& /*process*/, Named<MPI_Count> max_integers, Named<MPI_Count> max_addresses,
                                  Named<MPI_Count> max_counts, Named<MPI_Count> max_types, Named<int*> integers,
                                  Named<MPI_Aint*> addresses, Named<MPI_Count*> counts, Named<MPI_Datatype*> types) {
  return {room(integers, max_integers), room(addresses, max_addresses), room(counts, max_counts),
          room(types, max_types), true};
}

// Items that are only measured, so their datatype need not be committed.
template <class Count>
Buffer measured_items(Process& process, Named<Count> count, Named<MPI_Datatype> datatype) {
  Datatype& type = object(process, datatype);
  const std::size_t items = not_negative(count, MPI_ERR_COUNT);
  check_count_fits(count.name, items, type);
  return {nullptr, items, type};
}

template <class Address, class Count>
Packed<Count> packed_bytes(Process& process, Named<Address> address, Named<Count> size, Named<Count*> position) {
  const std::size_t bytes = not_negative(size, MPI_ERR_ARG);
  Count& at = output(process, position);
  if (at < 0 || at > size.value) fail(MPI_ERR_ARG, position.name, " is ", at, ", but it must be 0 to ", size.value);
  if (address.value == MPI_IN_PLACE || (address.value == nullptr && bytes > 0)) {
    fail_address(address.name, address.value);
  }
  return {address.value, bytes, at, size.name, gpu_of(process, address.value, bytes)};
}

External32 external_representation(Process& process, Named<const char*> name);

}  // namespace weft::arg
