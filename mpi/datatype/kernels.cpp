// The loops behind the predefined operations, each compiled for plain and for wide vectors.
#include <complex>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "mpi/datatype/arithmetic.hpp"
#include "mpi/datatype/op.hpp"
#include "platform/compiler.hpp"
#include "platform/rare_numbers.hpp"

namespace weft {
namespace {

template <class T>
using Complex = std::conditional_t<std::is_floating_point_v<T> && sizeof(T) >= 4, std::complex<T>, PlainComplex<T>>;

// A program's buffer need not be aligned.
template <class T>
WEFT_INLINE T load(const void* array, std::size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(array) + offset, sizeof value);
  return value;
}

template <class T>
WEFT_INLINE void store(void* array, std::size_t offset, const T& value) {
  std::memcpy(static_cast<std::byte*>(array) + offset, &value, sizeof value);
}

template <Operator What, class T>
WEFT_INLINE void loop(const void* left, const void* right, void* out, std::size_t count) {
  WEFT_INDEPENDENT
  for (std::size_t item = 0; item < count; ++item) {
    const std::size_t at = item * sizeof(T);
    store(out, at, operate<What>(load<T>(left, at), load<T>(right, at)));
  }
}

template <Operator What, class T>
void plain_loop(const void* left, const void* right, void* out, std::size_t count) {
  loop<What, T>(left, right, out, count);
}

template <Operator What, class T>
WEFT_WIDE void wide_loop(const void* left, const void* right, void* out, std::size_t count) {
  loop<What, T>(left, right, out, count);
}

template <Operator What, class T>
Kernel best_loop() {
  if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8) {
    if (has_wide_vectors()) return wide_loop<What, T>;
  }
  return plain_loop<What, T>;
}

// Field by field: the padding of a pair is not part of the buffer.
template <Operator What, class Value, class Index>
void location_loop(const void* left, const void* right, void* out, std::size_t count) {
  using Pair = ValueAndIndex<Value, Index>;
  const auto pair_at = [](const void* array, std::size_t at) {
    return Pair{load<Value>(array, at), load<Index>(array, at + offsetof(Pair, index))};
  };
  for (std::size_t at = 0; at < count * sizeof(Pair); at += sizeof(Pair)) {
    const Pair winner = winner_of(What, pair_at(left, at), pair_at(right, at));
    store(out, at, winner.value);
    store(out, at + offsetof(Pair, index), winner.index);
  }
}

template <class T>
Kernel arithmetic(Operator what) {
  return what == Operator::sum ? best_loop<Operator::sum, T>() : best_loop<Operator::prod, T>();
}

template <class T, class Wrapping = T>
Kernel ordered(Operator what) {
  if (what == Operator::min) return best_loop<Operator::min, T>();
  if (what == Operator::max) return best_loop<Operator::max, T>();
  return arithmetic<Wrapping>(what);
}

template <class T, class Bits>
Kernel integer(Operator what) {
  using enum Operator;
  switch (what) {
    case band: return best_loop<band, Bits>();
    case bor: return best_loop<bor, Bits>();
    case bxor: return best_loop<bxor, Bits>();
    case land: return best_loop<land, Bits>();
    case lor: return best_loop<lor, Bits>();
    case lxor: return best_loop<lxor, Bits>();
    default: return ordered<T, Bits>(what);
  }
}

template <class Value, class Index>
Kernel location(Operator what) {
  return what == Operator::minloc ? location_loop<Operator::minloc, Value, Index>
                                  : location_loop<Operator::maxloc, Value, Index>;
}

// Returns `choose(T{})` for the integer type of a format, if it is one of the usual widths.
template <class Choose>
Kernel for_integer(Format format, Choose choose) {
  switch (format) {
    case Format::int8: return choose(std::int8_t{});
    case Format::int16: return choose(std::int16_t{});
    case Format::int32: return choose(std::int32_t{});
    case Format::int64: return choose(std::int64_t{});
    case Format::uint8: return choose(std::uint8_t{});
    case Format::uint16: return choose(std::uint16_t{});
    case Format::uint32: return choose(std::uint32_t{});
    case Format::uint64: return choose(std::uint64_t{});
    default: return nullptr;
  }
}

template <class Value>
Kernel location_by_integer(Operator what, Format index) {
  return for_integer(index, [what]<class Index>(Index) { return location<Value, Index>(what); });
}

template <class T>
Kernel floating(Operator what, Element element) {
  if constexpr (!std::is_void_v<T>) {
    if (element.family == Family::floating) return ordered<T>(what);
    if (element.family == Family::complex) return arithmetic<Complex<T>>(what);
    if constexpr (std::is_floating_point_v<T>) {
      return element.index == element.format ? location<T, T>(what) : location_by_integer<T>(what, element.index);
    }
  }
  return nullptr;
}

template <class T, class Bits>
Kernel widest_integer(Operator what, Family family) {
  if constexpr (!std::is_void_v<T>) {
    if (family != Family::pair) return integer<T, Bits>(what);
  }
  return nullptr;
}

bool is_defined(Operator what, Family family) {
  using enum Operator;
  const bool is_integer = weft::is_integer(family);
  switch (what) {
    case sum:
    case prod: return is_integer || family == Family::floating || family == Family::complex;
    case min:
    case max: return is_integer || family == Family::floating;
    case band:
    case bor:
    case bxor: return is_integer || family == Family::byte;
    case land:
    case lor:
    case lxor: return is_integer || family == Family::logical;
    case minloc:
    case maxloc: return family == Family::pair;
    default: return false;
  }
}

}  // namespace

Kernel find_kernel(Operator what, Element element) {
  if (!is_defined(what, element.family)) return nullptr;
  switch (element.format) {
    case Format::float16: return floating<Float16>(what, element);
    case Format::float32: return floating<float>(what, element);
    case Format::float64: return floating<double>(what, element);
    case Format::float128: return floating<Float128>(what, element);
    case Format::long_double: return floating<long double>(what, element);
    case Format::int128: return widest_integer<Int128, Uint128>(what, element.family);
    default:
      return for_integer(element.format, [&]<class T>(T) {
        return element.family == Family::pair ? location_by_integer<T>(what, element.index)
                                              : integer<T, std::make_unsigned_t<T>>(what);
      });
  }
}

}  // namespace weft
