// Plain values in a string of bytes. Their integers are Little, so that any system can read them.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "mpi/core/error.hpp"

namespace weft {

template <class T>
  requires std::is_trivially_copyable_v<T>
std::string note_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Takes a value off the front of `note`.
template <class T>
  requires std::is_trivially_copyable_v<T>
T take_from(std::string_view& note) {
  if (note.size() < sizeof(T)) fail(MPI_ERR_OTHER, "the other processes are in a different call");
  T value;
  std::memcpy(&value, note.data(), sizeof value);
  note.remove_prefix(sizeof value);
  return value;
}

}  // namespace weft
