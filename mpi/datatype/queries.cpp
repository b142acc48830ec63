#include "mpi/datatype/queries.hpp"

#include <algorithm>
#include <limits>

#include "mpi/core/error.hpp"
#include "mpi/p2p/status.hpp"

namespace weft {
namespace {

using Measure = std::size_t Datatype::*;

// Measures the start of some items in another way: bytes as elements, or elements as bytes.
std::optional<std::size_t> convert(const Datatype& type, std::size_t amount, Measure from, Measure to) {
  if (amount == 0) return 0;
  if (type.*from == 0) return std::nullopt;
  std::size_t converted = amount / type.*from * type.*to;
  amount %= type.*from;
  for (const Datatype::Member& member : type.members) {
    const std::size_t taken = std::min(amount, member.count * (*member.type).*from);
    const std::optional<std::size_t> part = convert(*member.type, taken, from, to);
    if (!part) return std::nullopt;
    converted += *part;
    amount -= taken;
    if (amount == 0) break;
  }
  return amount == 0 ? std::optional(converted) : std::nullopt;
}

}  // namespace

std::optional<std::size_t> elements_in(std::size_t bytes, const Datatype& type) {
  return convert(type, bytes, &Datatype::size, &Datatype::elements);
}

std::optional<std::size_t> get_elements(const MPI_Status& status, const Datatype& type) {
  return elements_in(bytes_in(status), type);
}

void status_set_elements(MPI_Status& status, const Datatype& type, std::int64_t elements) {
  constexpr std::size_t largest = std::numeric_limits<std::int64_t>::max();
  if (type.size > 0 && elements / type.elements > largest / type.size) {
    fail(MPI_ERR_COUNT, "count is ", elements, ", which for ", type.label(), " is more than ", largest, " bytes");
  }
  set_bytes(status, convert(type, elements, &Datatype::elements, &Datatype::size).value_or(0));
}

}  // namespace weft
