#include "mpi/core/error_codes.hpp"

#include <mpi.h>

#include <algorithm>
#include <utility>

#include "mpi/core/names.hpp"

namespace weft {
namespace {

// A code is class + class_span * (1 + its place in the ring), which keeps it below MPI_ERR_LASTCODE.
constexpr int class_span = 128;
constexpr int ring_size = MPI_ERR_LASTCODE / class_span;

}  // namespace

int ErrorCodes::record(int error_class, std::string message) {
  // Programs compare this one with the class itself, as the standard's own examples do.
  if (error_class == MPI_ERR_IN_STATUS || error_class >= class_span) return error_class;
  const int place = recorded_;
  recorded_ = (recorded_ + 1) % ring_size;
  recent_.resize(std::max<std::size_t>(recent_.size(), place + 1));
  recent_[place] = {error_class + class_span * (place + 1), std::move(message)};
  return recent_[place].code;
}

std::optional<int> ErrorCodes::class_of(int code) const {
  if (find_error_class(code) != nullptr) return code;
  const bool was_given = code > class_span && code / class_span <= std::ssize(recent_);
  const int error_class = code % class_span;
  if (was_given && error_class != MPI_SUCCESS && find_error_class(error_class) != nullptr) return error_class;
  return std::nullopt;
}

std::optional<std::string> ErrorCodes::message_of(int code) const {
  const auto recorded = std::ranges::find(recent_, code, &Recorded::code);
  if (recorded != recent_.end()) return recorded->message;
  const std::optional<int> error_class = class_of(code);
  if (!error_class) return std::nullopt;
  return find_error_class(*error_class)->meaning;
}

}  // namespace weft
