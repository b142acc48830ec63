#include "mpi/api/p2p_arguments.hpp"

#include <algorithm>
#include <cstdlib>

#include "mpi/datatype/contents.hpp"

namespace weft::arg {
namespace {

bool may_hold_addresses(const Datatype& type) {
  if (!type.contents || type.true_lb < lowest_address) return false;
  const int combiner = type.contents->combiner;
  return combiner == MPI_COMBINER_STRUCT || combiner == MPI_COMBINER_HINDEXED ||
         combiner == MPI_COMBINER_HINDEXED_BLOCK || may_hold_addresses(*type.contents->types.front());
}

}  // namespace

void check_address(const char* name, const void* address, const Datatype& type) {
  const bool is_null = address == nullptr && type.size != 0 && !may_hold_addresses(type);
  if (is_null || address == MPI_IN_PLACE) fail_address(name, address);
}

void fail_rank(int error_class, Named<int> rank, const Comm& comm, const char* also_valid) {
  const int size = comm.peers->size();
  const char* alias = rank.value == MPI_ANY_SOURCE ? " (MPI_ANY_SOURCE, which only receives)" : "";
  fail(error_class, rank.name, " is ", rank.value, alias, ", but ", comm.label(), " has ",
       size == 1 ? "only rank 0" : text("ranks 0 to ", size - 1), also_valid);
}

void fail_address(const char* name, const void* address) {
  fail(MPI_ERR_BUFFER, name,
       address == MPI_IN_PLACE ? " is MPI_IN_PLACE, which is not allowed here" : " is a null pointer");
}

void fail_uncommitted(const char* name) {
  fail(MPI_ERR_TYPE, name, " is not committed; call MPI_Type_commit before using it for data");
}

void check_count_fits(const char* name, std::size_t count, const Datatype& type) {
  if (type.size == 0) return;
  constexpr std::size_t largest = std::numeric_limits<std::ptrdiff_t>::max();
  const std::size_t most =
      largest / std::max<std::size_t>({type.size, type.external_size, static_cast<std::size_t>(std::abs(type.extent))});
  if (count > most) fail(MPI_ERR_COUNT, name, " is ", count, ", but for ", type.label(), " it must be 0 to ", most);
}

void fail_request_at(Process& process, const char* array, std::size_t index, MPI_Request handle) {
  fail_handle(kind_of(handle), text(array, '[', index, ']').c_str(), handle, process.requests.was_freed(handle));
}

}  // namespace weft::arg
