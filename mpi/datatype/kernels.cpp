// The loops behind the predefined operations, each compiled for plain and for wide vectors.
#include <complex>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "mpi/datatype/op.hpp"
#include "platform/compiler.hpp"

namespace weft {
namespace {

// Integers are added and multiplied without a sign, which gives the same bits and wraps without being undefined.
template <class T>
using Widened = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(unsigned), unsigned, T>;

template <Operator What, class T>
WEFT_INLINE T apply(T left, T right) {
  using enum Operator;
  if constexpr (What == sum) return static_cast<T>(left + right);
  if constexpr (What == prod) return static_cast<T>(Widened<T>{left} * right);
  if constexpr (What == min) return right < left ? right : left;
  if constexpr (What == max) return left < right ? right : left;
  if constexpr (What == band) return left & right;
  if constexpr (What == bor) return left | right;
  if constexpr (What == bxor) return left ^ right;
  if constexpr (What == land) return static_cast<T>((left != 0) & (right != 0));
  if constexpr (What == lor) return static_cast<T>((left | right) != 0);
  if constexpr (What == lxor) return static_cast<T>((left != 0) != (right != 0));
}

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
    store(out, at, apply<What>(load<T>(left, at), load<T>(right, at)));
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
    const Pair a = pair_at(left, at);
    const Pair b = pair_at(right, at);
    const bool b_is_better = What == Operator::minloc ? b.value < a.value : a.value < b.value;
    const Pair& winner = b_is_better || (a.value == b.value && b.index < a.index) ? b : a;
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

template <class T>
Kernel integer(Operator what) {
  using enum Operator;
  using Bits = std::make_unsigned_t<T>;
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

bool is_defined(Operator what, Family family) {
  using enum Operator;
  const bool is_integer = family == Family::c_integer || family == Family::other_integer;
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
    case Format::int8: return integer<std::int8_t>(what);
    case Format::int16: return integer<std::int16_t>(what);
    case Format::int32: return integer<std::int32_t>(what);
    case Format::int64: return integer<std::int64_t>(what);
    case Format::uint8: return integer<std::uint8_t>(what);
    case Format::uint16: return integer<std::uint16_t>(what);
    case Format::uint32: return integer<std::uint32_t>(what);
    case Format::uint64: return integer<std::uint64_t>(what);
    case Format::float32: return ordered<float>(what);
    case Format::float64: return ordered<double>(what);
    case Format::long_double: return ordered<long double>(what);
    case Format::complex32: return arithmetic<std::complex<float>>(what);
    case Format::complex64: return arithmetic<std::complex<double>>(what);
    case Format::long_double_complex: return arithmetic<std::complex<long double>>(what);
    case Format::float_int: return location<float, int>(what);
    case Format::double_int: return location<double, int>(what);
    case Format::long_int: return location<long, int>(what);
    case Format::int_int: return location<int, int>(what);
    case Format::short_int: return location<short, int>(what);
    case Format::long_double_int: return location<long double, int>(what);
    case Format::float_float: return location<float, float>(what);
    case Format::double_double: return location<double, double>(what);
    case Format::opaque: break;
  }
  return nullptr;
}

}  // namespace weft
