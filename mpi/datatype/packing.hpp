// MPI_Pack and its relatives. The native packed form is the bytes of a message, with no header.
#pragma once

#include <cstddef>

#include "mpi/core/error.hpp"
#include "mpi/datatype/buffer.hpp"
#include "mpi/datatype/external32.hpp"

namespace weft {

// The program's packed buffer, and its place in it.
template <class Count>
struct Packed {
  // Steps over the next `bytes` and returns them.
  Buffer take(std::size_t bytes) const {
    const auto at = static_cast<std::size_t>(position);
    if (bytes > size - at) {
      fail(MPI_ERR_TRUNCATE, size_name, " is ", size, ", but the data needs ", bytes, " bytes from position ", at);
    }
    position += static_cast<Count>(bytes);
    return {displaced(start, static_cast<std::ptrdiff_t>(at)), bytes, gpu};
  }

  const void* start;
  std::size_t size;
  Count& position;
  const char* size_name;
  Gpu* gpu;
};

template <class Count>
void pack(const Buffer& items, const Packed<Count>& to, const Comm& /*comm*/) {
  copy(items, 0, to.take(items.bytes()), 0, items.bytes());
}

template <class Count>
void unpack(const Packed<Count>& from, const Buffer& items, const Comm& /*comm*/) {
  copy(from.take(items.bytes()), 0, items, 0, items.bytes());
}

inline std::size_t pack_size(const Buffer& items, const Comm& /*comm*/) { return items.bytes(); }

inline std::size_t pack_external_size(External32 /*representation*/, const Buffer& items) {
  return items.count() * items.type()->external_size;
}

template <class Count>
void pack_external(External32 representation, const Buffer& items, const Packed<Count>& to) {
  to_external32(items, to.take(pack_external_size(representation, items)));
}

template <class Count>
void unpack_external(External32 representation, const Packed<Count>& from, const Buffer& items) {
  from_external32(from.take(pack_external_size(representation, items)), items);
}

}  // namespace weft
