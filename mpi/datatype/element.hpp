// What a predefined datatype holds, as far as reductions care.
#pragma once

#include <cstdint>

namespace weft {

// The machine's representation.
enum class Format : std::uint8_t {
  opaque,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  long_double,
  complex32,
  complex64,
  long_double_complex,
  float_int,
  double_int,
  long_int,
  int_int,
  short_int,
  long_double_int,
  float_float,
  double_double,
};

// The standard's groups of types, which decide the operations that are allowed.
enum class Family : std::uint8_t { none, c_integer, other_integer, floating, complex, logical, byte, pair };

struct Element {
  Format format = Format::opaque;
  Family family = Family::none;
};

template <class Value, class Index>
struct ValueAndIndex {
  Value value;
  Index index;
};

}  // namespace weft
