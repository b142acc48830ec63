// The type signature of some data: the sequence of its basic types, however the datatype groups and places them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mpi/datatype/buffer.hpp"

namespace weft::check {

// Basic types that hold the same kind of number in the same bits count as one.
struct Signature {
  bool matches(const Signature& other) const {
    return bytes == other.bytes && (hash == other.hash || is_untyped || other.is_untyped);
  }

  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;
  bool is_untyped = false;  // it has MPI_PACKED or MPI_BYTE in it, which may stand for anything
};

// Of the first `bytes` of items of `type` in a row.
Signature signature_of(const Datatype* type, std::size_t bytes);
inline Signature signature_of(const Buffer& data) { return signature_of(data.type(), data.bytes()); }

// Whether `room` can take a message with that signature, which may be shorter.
bool can_take(const Buffer& room, const Signature& message);

// "3 MPI_INT", or "3 of {1 MPI_INT, 2 MPI_DOUBLE}".
std::string describe(const Buffer& data);

void put_signature(std::string& note, const Signature& signature);
Signature take_signature(std::string_view& note);

}  // namespace weft::check
