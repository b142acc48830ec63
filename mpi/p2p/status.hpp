// Writing and reading an MPI_Status. Programs copy it by value, so it holds no pointer.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <cstring>
#include <optional>

#include "mpi/datatype/datatype.hpp"
#include "mpi/p2p/request.hpp"

namespace weft {

// The private part starts with the length in bytes, which takes two ints.
inline constexpr int status_cancelled_field = 2;

WEFT_INLINE void set_bytes(MPI_Status& status, std::uint64_t bytes) {
  std::memcpy(status.MPI_internal, &bytes, sizeof bytes);
}

// Leaves MPI_ERROR alone: only the calls that complete several requests write it.
WEFT_INLINE void write_status(MPI_Status* status, const Outcome& outcome) {
  if (status == MPI_STATUS_IGNORE) return;
  status->MPI_SOURCE = outcome.source;
  status->MPI_TAG = outcome.tag;
  set_bytes(*status, outcome.bytes);
  status->MPI_internal[status_cancelled_field] = outcome.was_cancelled ? 1 : 0;
}

inline std::uint64_t bytes_in(const MPI_Status& status) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, status.MPI_internal, sizeof bytes);
  return bytes;
}

inline constexpr Outcome from_nobody{.source = MPI_PROC_NULL};

// Gives nothing for a message that is not a whole number of items.
inline std::optional<std::size_t> get_count(const MPI_Status& status, const Datatype& type) {
  const std::uint64_t bytes = bytes_in(status);
  if (bytes == 0) return 0;
  if (type.size == 0 || bytes % type.size != 0) return std::nullopt;
  return bytes / type.size;
}

inline bool test_cancelled(const MPI_Status& status) { return status.MPI_internal[status_cancelled_field] != 0; }
inline void status_set_cancelled(MPI_Status& status, int flag) { status.MPI_internal[status_cancelled_field] = flag; }

inline int status_get_source(const MPI_Status& status) { return status.MPI_SOURCE; }
inline int status_get_tag(const MPI_Status& status) { return status.MPI_TAG; }
inline int status_get_error(const MPI_Status& status) { return status.MPI_ERROR; }
inline void status_set_source(MPI_Status& status, int source) { status.MPI_SOURCE = source; }
inline void status_set_tag(MPI_Status& status, int tag) { status.MPI_TAG = tag; }
inline void status_set_error(MPI_Status& status, int error) { status.MPI_ERROR = error; }

}  // namespace weft
