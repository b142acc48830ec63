// What a predefined datatype holds, as far as reductions and conversions care.
#pragma once

#include <cstdint>

namespace weft {

// The machine's representation. A complex number is two of these.
enum class Format : std::uint8_t {
  opaque,
  int8,
  int16,
  int32,
  int64,
  int128,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  float128,
  long_double,
};

// The standard's groups of types, which decide the operations that are allowed.
enum class Family : std::uint8_t { none, c_integer, other_integer, floating, complex, logical, byte, pair };

constexpr bool is_integer(Family family) { return family == Family::c_integer || family == Family::other_integer; }
constexpr bool is_signed_integer(Format format) { return format >= Format::int8 && format <= Format::int128; }

enum class Operator { sum, prod, min, max, band, bor, bxor, land, lor, lxor, minloc, maxloc, replace, no_op, user };

struct Element {
  bool operator==(const Element&) const = default;

  Format format = Format::opaque;
  Family family = Family::none;
  Format index = Format::opaque;  // of a pair, whose value has `format`
};

template <class Value, class Index>
struct ValueAndIndex {
  Value value;
  Index index;
};

}  // namespace weft
