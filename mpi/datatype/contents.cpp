#include "mpi/datatype/contents.hpp"

#include <algorithm>
#include <utility>

#include "mpi/core/process.hpp"

namespace weft {
namespace {

void require_small(const Contents& contents) {
  if (!contents.large_counts.empty() || !std::in_range<int>(contents.integers.size())) {
    fail(MPI_ERR_TYPE, "the datatype was made with large counts, so it needs the _c form of this call");
  }
}

template <class T>
void require_room(const Room<T>& room, std::size_t needed) {
  if (room.length < needed) fail(MPI_ERR_ARG, room.length_name, " is ", room.length, ", but the datatype has ", needed);
  if (room.array == nullptr && needed > 0) fail(MPI_ERR_ARG, room.array_name, " is a null pointer");
}

template <class Count>
int envelope_of(const Contents& contents, Count& integers, Count& addresses, Count& datatypes) {
  integers = static_cast<Count>(contents.integers.size());
  addresses = static_cast<Count>(contents.addresses.size());
  datatypes = static_cast<Count>(contents.types.size());
  return contents.combiner;
}

}  // namespace

int type_get_envelope(const Datatype& type, int& integers, int& addresses, int& datatypes) {
  const Contents named(MPI_COMBINER_NAMED);
  const Contents& contents = type.contents ? *type.contents : named;
  require_small(contents);
  return envelope_of(contents, integers, addresses, datatypes);
}

int type_get_envelope_c(const Datatype& type, MPI_Count& integers, MPI_Count& addresses, MPI_Count& large_counts,
                        MPI_Count& datatypes) {
  const Contents named(MPI_COMBINER_NAMED);
  const Contents& contents = type.contents ? *type.contents : named;
  large_counts = static_cast<MPI_Count>(contents.large_counts.size());
  return envelope_of(contents, integers, addresses, datatypes);
}

void type_get_contents(Process& process, const Datatype& type, const ContentsRoom& room) {
  if (!type.contents) fail(MPI_ERR_TYPE, type.label(), " is a named predefined datatype, which has no contents");
  const Contents& contents = *type.contents;
  if (!room.is_large) require_small(contents);
  require_room(room.integers, contents.integers.size());
  require_room(room.addresses, contents.addresses.size());
  require_room(room.large_counts, contents.large_counts.size());
  require_room(room.types, contents.types.size());
  std::ranges::copy(contents.integers, room.integers.array);
  std::ranges::copy(contents.addresses, room.addresses.array);
  std::ranges::copy(contents.large_counts, room.large_counts.array);
  std::ranges::transform(contents.types, room.types.array,
                         [&](const Ref<Datatype>& part) { return process.datatypes.publish(*part); });
}

}  // namespace weft
