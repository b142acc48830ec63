#include <bit>
#include <cstdint>
#include <type_traits>

#include "mpi/core/names.hpp"
#include "mpi/datatype/builder.hpp"
#include "mpi/datatype/predefined.hpp"
#include "platform/round_up.hpp"

namespace weft {
namespace {

struct Basic {
  MPI_Datatype handle;
  Element element;
  std::size_t size;
  std::size_t alignment = size;
  std::size_t external_size = size;
};

template <class T>
Basic integer(MPI_Datatype handle, Family family = Family::c_integer, std::size_t external_size = sizeof(T)) {
  const Format narrowest = std::is_signed_v<T> ? Format::int8 : Format::uint8;
  const auto format = static_cast<Format>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
  return {handle, {format, family}, sizeof(T), alignof(T), external_size};
}

Basic floating(MPI_Datatype handle, Format format) {
  const Element element{format, Family::floating};
  if (format == Format::long_double) return {handle, element, sizeof(long double), alignof(long double), 16};
  return {handle, element, std::size_t{2} << (static_cast<int>(format) - static_cast<int>(Format::float16))};
}

Basic complex(MPI_Datatype handle, Format format) {
  const Basic part = floating(handle, format);
  return {handle, {format, Family::complex}, 2 * part.size, part.alignment, 2 * part.external_size};
}

std::vector<Basic> basic_types() {
  return {
      // The standard allows no arithmetic on MPI_CHAR, but programs do it and the other libraries let them.
      integer<char>(MPI_CHAR),
      integer<signed char>(MPI_SIGNED_CHAR),
      integer<unsigned char>(MPI_UNSIGNED_CHAR),
      integer<short>(MPI_SHORT),
      integer<unsigned short>(MPI_UNSIGNED_SHORT),
      integer<int>(MPI_INT),
      integer<unsigned>(MPI_UNSIGNED),
      integer<long>(MPI_LONG, Family::c_integer, 4),
      integer<unsigned long>(MPI_UNSIGNED_LONG, Family::c_integer, 4),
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
      {MPI_INTEGER16, {Format::int128, Family::other_integer}, 16},
      integer<bool>(MPI_C_BOOL, Family::logical),
      integer<bool>(MPI_CXX_BOOL, Family::logical),
      integer<std::int32_t>(MPI_LOGICAL, Family::logical),
      integer<std::int8_t>(MPI_LOGICAL1, Family::logical),
      integer<std::int16_t>(MPI_LOGICAL2, Family::logical),
      integer<std::int32_t>(MPI_LOGICAL4, Family::logical),
      integer<std::int64_t>(MPI_LOGICAL8, Family::logical),
      {MPI_LOGICAL16, {Format::int128, Family::logical}, 16},
      integer<std::uint8_t>(MPI_BYTE, Family::byte),
      integer<std::uint8_t>(MPI_PACKED, Family::none),
      integer<std::uint8_t>(MPI_CHARACTER, Family::none),
      integer<std::make_unsigned_t<wchar_t>>(MPI_WCHAR, Family::none, 2),
      floating(MPI_REAL2, Format::float16),
      floating(MPI_FLOAT, Format::float32),
      floating(MPI_REAL, Format::float32),
      floating(MPI_REAL4, Format::float32),
      floating(MPI_DOUBLE, Format::float64),
      floating(MPI_DOUBLE_PRECISION, Format::float64),
      floating(MPI_REAL8, Format::float64),
      floating(MPI_REAL16, Format::float128),
      floating(MPI_LONG_DOUBLE, Format::long_double),
      complex(MPI_COMPLEX4, Format::float16),
      complex(MPI_C_FLOAT_COMPLEX, Format::float32),
      complex(MPI_CXX_FLOAT_COMPLEX, Format::float32),
      complex(MPI_COMPLEX, Format::float32),
      complex(MPI_COMPLEX8, Format::float32),
      complex(MPI_C_DOUBLE_COMPLEX, Format::float64),
      complex(MPI_CXX_DOUBLE_COMPLEX, Format::float64),
      complex(MPI_DOUBLE_COMPLEX, Format::float64),
      complex(MPI_COMPLEX16, Format::float64),
      complex(MPI_COMPLEX32, Format::float128),
      complex(MPI_C_LONG_DOUBLE_COMPLEX, Format::long_double),
      complex(MPI_CXX_LONG_DOUBLE_COMPLEX, Format::long_double),
  };
}

Ref<Datatype> make_basic_type(const Basic& basic) {
  Ref<Datatype> type = make_ref<Datatype>();
  type->size = basic.size;
  type->extent = type->true_extent = static_cast<std::ptrdiff_t>(basic.size);
  type->layout = Layout::run(0, basic.size);
  type->elements = 1;
  type->external_size = basic.external_size;
  type->alignment = basic.alignment;
  type->element = basic.element;
  type->is_predefined = true;
  type->commit();
  return type;
}

}  // namespace

std::vector<NamedPair> named_pairs() {
  return {
      {MPI_FLOAT_INT, MPI_FLOAT, MPI_INT},
      {MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT},
      {MPI_LONG_INT, MPI_LONG, MPI_INT},
      {MPI_2INT, MPI_INT, MPI_INT},
      {MPI_SHORT_INT, MPI_SHORT, MPI_INT},
      {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT},
      {MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER},
      {MPI_2REAL, MPI_REAL, MPI_REAL},
      {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
  };
}

Ref<Datatype> make_pair_type(Datatype& value, Datatype& index) {
  const auto index_offset = static_cast<std::int64_t>(round_up(value.size, index.alignment));
  Ref<Datatype> type = TypeBuilder().add(value, 1).add(index, 1, index_offset).finish();
  type->element = {value.element.format, Family::pair, index.element.format};
  type->is_predefined = true;
  type->commit();
  return type;
}

Ref<Datatype> make_predefined(MPI_Datatype handle) {
  Ref<Datatype> type;
  for (const Basic& basic : basic_types()) {
    if (basic.handle == handle) type = make_basic_type(basic);
  }
  for (const NamedPair& pair : named_pairs()) {
    if (pair.handle == handle) type = make_pair_type(*make_predefined(pair.value), *make_predefined(pair.index));
  }
  if (type) type->name = find_predefined_handle(handle)->name;
  return type;
}

}  // namespace weft
