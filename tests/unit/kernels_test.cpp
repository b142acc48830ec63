#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <cstdint>
#include <vector>

#include "mpi/datatype/op.hpp"
#include "platform/rare_numbers.hpp"

namespace weft {
namespace {

// Long enough for the vector loop and its remainder, and in place on either side.
template <class T>
void expect_result(MPI_Op op, MPI_Datatype datatype, T left, T right, T expected) {
  const Ref<Datatype> type = make_predefined(datatype);
  ASSERT_EQ(type->size, sizeof(T)) << type->name;
  const Kernel kernel = find_kernel(make_predefined(op)->what, type->element);
  for (const bool into_left : {false, true}) {
    std::vector<T> lefts(77, left);
    std::vector<T> rights(77, right);
    std::vector<T>& out = into_left ? lefts : rights;
    kernel(lefts.data(), rights.data(), out.data(), out.size());
    EXPECT_TRUE(out == std::vector<T>(77, expected)) << make_predefined(op)->name << " on " << type->name;
  }
}

template <class T>
void check_integer(MPI_Datatype type) {
  const auto all_ones = static_cast<T>(-1);
  expect_result<T>(MPI_SUM, type, all_ones, 6, 5);
  expect_result<T>(MPI_PROD, type, all_ones, all_ones, 1);
  expect_result<T>(MPI_MIN, type, all_ones, 6, std::is_signed_v<T> ? all_ones : 6);
  expect_result<T>(MPI_MAX, type, all_ones, 6, std::is_signed_v<T> ? 6 : all_ones);
  expect_result<T>(MPI_BAND, type, 12, 10, 8);
  expect_result<T>(MPI_BOR, type, 12, 10, 14);
  expect_result<T>(MPI_BXOR, type, 12, 10, 6);
  expect_result<T>(MPI_LAND, type, 4, 2, 1);
  expect_result<T>(MPI_LOR, type, 0, 2, 1);
  expect_result<T>(MPI_LXOR, type, 4, 2, 0);
}

template <class T>
void check_floating(MPI_Datatype real, MPI_Datatype complex) {
  expect_result<T>(MPI_SUM, real, 1.5, -4, -2.5);
  expect_result<T>(MPI_PROD, real, 1.5, -4, -6);
  expect_result<T>(MPI_MIN, real, 1.5, -4, -4);
  expect_result<T>(MPI_MAX, real, 1.5, -4, 1.5);
  expect_result<std::complex<T>>(MPI_SUM, complex, {1, 2}, {3, 4}, {4, 6});
  expect_result<std::complex<T>>(MPI_PROD, complex, {1, 2}, {3, 4}, {-5, 10});
}

TEST(Kernels, Integers) {
  check_integer<signed char>(MPI_SIGNED_CHAR);
  check_integer<unsigned char>(MPI_UNSIGNED_CHAR);
  check_integer<short>(MPI_SHORT);
  check_integer<unsigned short>(MPI_UNSIGNED_SHORT);
  check_integer<int>(MPI_INT);
  check_integer<unsigned>(MPI_UNSIGNED);
  check_integer<long>(MPI_LONG);
  check_integer<unsigned long>(MPI_UNSIGNED_LONG);
  check_integer<std::int64_t>(MPI_INT64_T);
  check_integer<std::uint64_t>(MPI_UINT64_T);
}

TEST(Kernels, FloatingPoint) {
  check_floating<float>(MPI_FLOAT, MPI_C_FLOAT_COMPLEX);
  check_floating<double>(MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX);
  check_floating<long double>(MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX);
}

TEST(Kernels, OnlyWhereTheStandardDefinesThem) {
  EXPECT_EQ(find_kernel(Operator::max, make_predefined(MPI_C_DOUBLE_COMPLEX)->element), nullptr);
  EXPECT_EQ(find_kernel(Operator::sum, make_predefined(MPI_BYTE)->element), nullptr);
  EXPECT_EQ(find_kernel(Operator::band, make_predefined(MPI_C_BOOL)->element), nullptr);
  EXPECT_EQ(find_kernel(Operator::sum, make_predefined(MPI_2INT)->element), nullptr);
}

template <class T>
void check_rare_number(MPI_Datatype type, MPI_Datatype complex = MPI_DATATYPE_NULL) {
  if constexpr (!std::is_void_v<T>) {
    expect_result<T>(MPI_SUM, type, -3, 5, 2);
    expect_result<T>(MPI_PROD, type, -3, 5, -15);
    expect_result<T>(MPI_MIN, type, -3, 5, -3);
    if (complex != MPI_DATATYPE_NULL) expect_result<std::array<T, 2>>(MPI_PROD, complex, {1, 2}, {3, 4}, {-5, 10});
  }
}

TEST(Kernels, ComputeOnFortransRareSizes) {
  check_rare_number<Int128>(MPI_INTEGER16);
  check_rare_number<Float16>(MPI_REAL2, MPI_COMPLEX4);
  check_rare_number<Float128>(MPI_REAL16, MPI_COMPLEX32);
}

}  // namespace
}  // namespace weft
