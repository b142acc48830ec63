#include "mpi/core/error_codes.hpp"

#include <mpi.h>

#include <algorithm>
#include <utility>

#include "mpi/core/error.hpp"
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
  if (const auto found = added_.find(code); found != added_.end()) return found->second.error_class;
  const bool was_given = code > class_span && code / class_span <= std::ssize(recent_);
  const int error_class = code % class_span;
  if (was_given && error_class != MPI_SUCCESS && find_error_class(error_class) != nullptr) return error_class;
  return std::nullopt;
}

std::optional<std::string> ErrorCodes::message_of(int code) const {
  if (const auto found = added_.find(code); found != added_.end()) return found->second.string.value_or("");
  const auto recorded = std::ranges::find(recent_, code, &Recorded::code);
  if (recorded != recent_.end()) return recorded->message;
  const std::optional<int> error_class = class_of(code);
  if (!error_class) return std::nullopt;
  return find_error_class(*error_class)->meaning;
}

int ErrorCodes::last_used() const { return added_.empty() ? MPI_ERR_LASTCODE : added_.rbegin()->first; }

int ErrorCodes::add_class() {
  const int error_class = last_used() + 1;
  added_[error_class].error_class = error_class;
  return error_class;
}

int ErrorCodes::add_code(int error_class) {
  if (error_class == MPI_SUCCESS || class_of(error_class) != error_class) {
    fail(MPI_ERR_ARG, "errorclass is ", error_class, ", which is not an error class");
  }
  const int code = last_used() + 1;
  added_[code].error_class = error_class;
  return code;
}

void ErrorCodes::add_string(int code, std::string_view string) {
  if (string.size() >= MPI_MAX_ERROR_STRING) {
    fail(MPI_ERR_ARG, "string has ", string.size(), " characters, but it may have at most ", MPI_MAX_ERROR_STRING - 1);
  }
  added(code).string = string;
}

void ErrorCodes::remove_class(int error_class) {
  if (added(error_class).error_class != error_class) fail(MPI_ERR_ARG, error_class, " is an error code, not a class");
  for (const auto& [code, other] : added_) {
    if (other.error_class != error_class || code == error_class) continue;
    fail(MPI_ERR_ARG, "error class ", error_class, " still has the code ", code, "; call MPI_Remove_error_code first");
  }
  remove(error_class);
}

void ErrorCodes::remove_code(int code) {
  if (added(code).error_class == code) fail(MPI_ERR_ARG, code, " is an error class; call MPI_Remove_error_class");
  remove(code);
}

void ErrorCodes::remove_string(int code) {
  if (!std::exchange(added(code).string, std::nullopt)) fail(MPI_ERR_ARG, "error code ", code, " has no string");
}

ErrorCodes::Added& ErrorCodes::added(int code) {
  const auto found = added_.find(code);
  if (found == added_.end()) fail(MPI_ERR_ARG, code, " is not from MPI_Add_error_class or MPI_Add_error_code");
  return found->second;
}

void ErrorCodes::remove(int code) {
  if (added(code).string) fail(MPI_ERR_ARG, code, " still has a string; call MPI_Remove_error_string first");
  added_.erase(code);
}

}  // namespace weft
