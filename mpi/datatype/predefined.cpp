#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "mpi/core/names.hpp"
#include "mpi/datatype/datatype.hpp"

namespace weft {
namespace {

struct Description {
  MPI_Datatype handle;
  Element element;
  std::size_t value_bytes;
  std::size_t extent = value_bytes;
  std::size_t index_offset = value_bytes;  // pairs have an index after their value
  std::size_t index_bytes = 0;
};

template <class T>
Description integer(MPI_Datatype handle, Family family = Family::c_integer) {
  const Format narrowest = std::is_signed_v<T> ? Format::int8 : Format::uint8;
  const int doublings = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  return {handle, {static_cast<Format>(static_cast<int>(narrowest) + doublings), family}, sizeof(T)};
}

template <class T>
Description floating(MPI_Datatype handle, Format format) {
  return {handle, {format, Family::floating}, sizeof(T)};
}

template <class T>
Description complex(MPI_Datatype handle, Format format) {
  return {handle, {format, Family::complex}, sizeof(std::complex<T>)};
}

template <class Value, class Index>
Description pair(MPI_Datatype handle, Format format) {
  using Pair = ValueAndIndex<Value, Index>;
  return {handle, {format, Family::pair}, sizeof(Value), sizeof(Pair), offsetof(Pair, index), sizeof(Index)};
}

// Moved, but not computed with.
Description opaque(MPI_Datatype handle, std::size_t bytes) { return {handle, {}, bytes}; }

std::vector<Description> descriptions() {
  return {
      // The standard allows no arithmetic on MPI_CHAR, but programs do it and the other libraries let them.
      integer<char>(MPI_CHAR),
      integer<signed char>(MPI_SIGNED_CHAR),
      integer<unsigned char>(MPI_UNSIGNED_CHAR),
      integer<short>(MPI_SHORT),
      integer<unsigned short>(MPI_UNSIGNED_SHORT),
      integer<int>(MPI_INT),
      integer<unsigned>(MPI_UNSIGNED),
      integer<long>(MPI_LONG),
      integer<unsigned long>(MPI_UNSIGNED_LONG),
      integer<long long>(MPI_LONG_LONG),
      integer<unsigned long long>(MPI_UNSIGNED_LONG_LONG),
      integer<std::int8_t>(MPI_INT8_T),
      integer<std::int16_t>(MPI_INT16_T),
      integer<std::int32_t>(MPI_INT32_T),
      integer<std::int64_t>(MPI_INT64_T),
      integer<std::uint8_t>(MPI_UINT8_T),
      integer<std::uint16_t>(MPI_UINT16_T),
      integer<std::uint32_t>(MPI_UINT32_T),
      integer<std::uint64_t>(MPI_UINT64_T),
      integer<MPI_Aint>(MPI_AINT, Family::other_integer),
      integer<MPI_Count>(MPI_COUNT, Family::other_integer),
      integer<MPI_Offset>(MPI_OFFSET, Family::other_integer),
      integer<std::int32_t>(MPI_INTEGER, Family::other_integer),
      integer<std::int8_t>(MPI_INTEGER1, Family::other_integer),
      integer<std::int16_t>(MPI_INTEGER2, Family::other_integer),
      integer<std::int32_t>(MPI_INTEGER4, Family::other_integer),
      integer<std::int64_t>(MPI_INTEGER8, Family::other_integer),
      integer<bool>(MPI_C_BOOL, Family::logical),
      integer<bool>(MPI_CXX_BOOL, Family::logical),
      integer<std::int32_t>(MPI_LOGICAL, Family::logical),
      integer<std::int8_t>(MPI_LOGICAL1, Family::logical),
      integer<std::int16_t>(MPI_LOGICAL2, Family::logical),
      integer<std::int32_t>(MPI_LOGICAL4, Family::logical),
      integer<std::int64_t>(MPI_LOGICAL8, Family::logical),
      integer<std::uint8_t>(MPI_BYTE, Family::byte),
      floating<float>(MPI_FLOAT, Format::float32),
      floating<float>(MPI_REAL, Format::float32),
      floating<float>(MPI_REAL4, Format::float32),
      floating<double>(MPI_DOUBLE, Format::float64),
      floating<double>(MPI_DOUBLE_PRECISION, Format::float64),
      floating<double>(MPI_REAL8, Format::float64),
      floating<long double>(MPI_LONG_DOUBLE, Format::long_double),
      complex<float>(MPI_C_FLOAT_COMPLEX, Format::complex32),
      complex<float>(MPI_CXX_FLOAT_COMPLEX, Format::complex32),
      complex<float>(MPI_COMPLEX, Format::complex32),
      complex<float>(MPI_COMPLEX8, Format::complex32),
      complex<double>(MPI_C_DOUBLE_COMPLEX, Format::complex64),
      complex<double>(MPI_CXX_DOUBLE_COMPLEX, Format::complex64),
      complex<double>(MPI_DOUBLE_COMPLEX, Format::complex64),
      complex<double>(MPI_COMPLEX16, Format::complex64),
      complex<long double>(MPI_C_LONG_DOUBLE_COMPLEX, Format::long_double_complex),
      complex<long double>(MPI_CXX_LONG_DOUBLE_COMPLEX, Format::long_double_complex),
      pair<float, int>(MPI_FLOAT_INT, Format::float_int),
      pair<double, int>(MPI_DOUBLE_INT, Format::double_int),
      pair<long, int>(MPI_LONG_INT, Format::long_int),
      pair<int, int>(MPI_2INT, Format::int_int),
      pair<int, int>(MPI_2INTEGER, Format::int_int),
      pair<short, int>(MPI_SHORT_INT, Format::short_int),
      pair<long double, int>(MPI_LONG_DOUBLE_INT, Format::long_double_int),
      pair<float, float>(MPI_2REAL, Format::float_float),
      pair<double, double>(MPI_2DOUBLE_PRECISION, Format::double_double),
      opaque(MPI_PACKED, 1),
      opaque(MPI_CHARACTER, 1),
      opaque(MPI_WCHAR, sizeof(wchar_t)),
      opaque(MPI_REAL2, 2),
      opaque(MPI_COMPLEX4, 4),
      opaque(MPI_INTEGER16, 16),
      opaque(MPI_LOGICAL16, 16),
      opaque(MPI_REAL16, 16),
      opaque(MPI_COMPLEX32, 32),
  };
}

}  // namespace

Ref<Datatype> make_predefined(MPI_Datatype handle) {
  for (const Description& description : descriptions()) {
    if (description.handle != handle) continue;
    Ref<Datatype> type = make_ref<Datatype>();
    type->name = find_predefined_handle(handle)->name;
    type->element = description.element;
    type->size = description.value_bytes + description.index_bytes;
    type->extent = static_cast<std::ptrdiff_t>(description.extent);
    type->true_extent = static_cast<std::ptrdiff_t>(description.index_offset + description.index_bytes);
    type->runs = {{0, description.value_bytes},
                  {static_cast<std::ptrdiff_t>(description.index_offset), description.index_bytes}};
    if (description.index_offset == description.value_bytes) {
      type->contiguous_items = type->size == description.extent ? std::numeric_limits<std::size_t>::max() : 1;
    }
    return type;
  }
  return {};
}

}  // namespace weft
