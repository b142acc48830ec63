// What the predefined operations do to two values, on the host and on a GPU alike.
#pragma once

#include <type_traits>

#include "mpi/datatype/element.hpp"

namespace weft {

// std::complex is only for the standard's own floating types, and only for the host.
template <class T>
struct PlainComplex {
  friend constexpr PlainComplex operator+(PlainComplex a, PlainComplex b) {
    return {T(a.real + b.real), T(a.imag + b.imag)};
  }
  friend constexpr PlainComplex operator*(PlainComplex a, PlainComplex b) {
    return {T(a.real * b.real - a.imag * b.imag), T(a.real * b.imag + a.imag * b.real)};
  }

  T real;
  T imag;
};

// Integers are added and multiplied without a sign, which gives the same bits and wraps without being undefined.
template <class T>
using Widened = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(unsigned), unsigned, T>;

template <Operator What, class T>
constexpr T operate(T left, T right) {
  if constexpr (What == Operator::sum) return static_cast<T>(left + right);
  if constexpr (What == Operator::prod) return static_cast<T>(Widened<T>{left} * right);
  if constexpr (What == Operator::min) return right < left ? right : left;
  if constexpr (What == Operator::max) return left < right ? right : left;
  if constexpr (What == Operator::band) return left & right;
  if constexpr (What == Operator::bor) return left | right;
  if constexpr (What == Operator::bxor) return left ^ right;
  if constexpr (What == Operator::land) return static_cast<T>((left != 0) & (right != 0));
  if constexpr (What == Operator::lor) return static_cast<T>((left | right) != 0);
  if constexpr (What == Operator::lxor) return static_cast<T>((left != 0) != (right != 0));
}

// For MPI_MINLOC and MPI_MAXLOC.
template <class Pair>
constexpr Pair winner_of(Operator what, Pair a, Pair b) {
  const bool b_is_better = what == Operator::minloc ? b.value < a.value : a.value < b.value;
  return b_is_better || (a.value == b.value && b.index < a.index) ? b : a;
}

}  // namespace weft
