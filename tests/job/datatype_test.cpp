// Derived datatypes through the C interface. tests/unit checks their layouts against a model.
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "job.hpp"

namespace weft::test {
namespace {

using Datatypes = Job;
using Ints = std::vector<int>;

MPI_Datatype committed_vector(int count, int length, int stride, MPI_Datatype old) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(count, length, stride, old, &type);
  MPI_Type_commit(&type);
  return type;
}

TEST_F(Datatypes, MessagesChangeLayoutAndOutliveTheirTypes) {
  for (const int rows : {1, 50, 3000, 20000}) {
    MPI_Datatype sent = committed_vector(rows, 3, 5, MPI_INT);
    MPI_Datatype received = committed_vector(3 * rows, 1, 2, MPI_INT);
    Ints out(std::size_t{5} * rows);
    std::iota(out.begin(), out.end(), rank);
    Ints in(std::size_t{6} * rows, -1);
    Ints expected = in;
    for (std::size_t index = 0; index < in.size() / 2; ++index) {
      expected[2 * index] = previous + static_cast<int>(index / 3 * 5 + index % 3);
    }
    std::array<MPI_Request, 2> requests{};
    MPI_Isend(out.data(), 1, sent, next, 0, comm, &requests[0]);
    MPI_Irecv(in.data(), 1, received, previous, 0, comm, &requests[1]);
    MPI_Type_free(&sent);
    MPI_Type_free(&received);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    EXPECT_TRUE(in == expected) << rows;
  }
}

TEST_F(Datatypes, AMessageMayEndBetweenScatteredElementsButNotInsideOne) {
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 2, MPI_INT, &column);
  MPI_Type_commit(&column);
  const std::vector<int> out{1, 2};
  std::vector<int> in(5);
  const auto exchange = [&](int count, MPI_Datatype type) {
    return MPI_Sendrecv(out.data(), count, type, next, 0, in.data(), 1, column, previous, 0, comm, MPI_STATUS_IGNORE);
  };
  EXPECT_EQ(exchange(2, MPI_INT), MPI_SUCCESS);
  EXPECT_EQ(in, (std::vector{1, 0, 2, 0, 0}));
  expect_error(exchange(3, MPI_CHAR), MPI_ERR_TYPE, "3 bytes, which end inside an element");
  MPI_Type_free(&column);
}

TEST_F(Datatypes, AbsoluteAddressesStartAtBottom) {
  int whole = rank;
  double real = rank + 0.5;
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(&whole, &addresses[0]);
  MPI_Get_address(&real, &addresses[1]);
  EXPECT_EQ(MPI_Aint_add(addresses[0], MPI_Aint_diff(addresses[1], addresses[0])), addresses[1]);
  const std::array types{MPI_INT, MPI_DOUBLE};
  MPI_Datatype both = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, Ints{1, 1}.data(), addresses.data(), types.data(), &both);
  MPI_Type_commit(&both);
  MPI_Status status;
  MPI_Sendrecv_replace(MPI_BOTTOM, 1, both, next, 0, previous, 0, comm, &status);
  EXPECT_EQ(whole, previous);
  EXPECT_EQ(real, previous + 0.5);
  int elements = 0;
  MPI_Get_elements(&status, both, &elements);
  EXPECT_EQ(elements, 2);
  MPI_Type_free(&both);
}

TEST_F(Datatypes, ContentsGiveBackTheArgumentsAndANewReference) {
  MPI_Datatype inner = committed_vector(2, 3, 4, MPI_INT);
  MPI_Datatype outer = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(5, 6, 700, inner, &outer);
  MPI_Type_free(&inner);
  Ints envelope(4);
  MPI_Type_get_envelope(outer, &envelope[0], &envelope[1], &envelope[2], &envelope[3]);
  EXPECT_EQ(envelope, (Ints{2, 1, 1, MPI_COMBINER_HVECTOR}));
  Ints integers(3);
  MPI_Aint stride = 0;
  EXPECT_EQ(class_of(MPI_Type_get_contents(outer, 1, 1, 1, integers.data(), &stride, &inner)), MPI_ERR_ARG);
  MPI_Type_get_contents(outer, 3, 1, 1, integers.data(), &stride, &inner);
  EXPECT_EQ(integers, (Ints{5, 6, 0}));
  EXPECT_EQ(stride, 700);
  MPI_Type_free(&outer);
  MPI_Datatype element = MPI_DATATYPE_NULL;
  MPI_Type_get_contents(inner, 3, 0, 1, integers.data(), nullptr, &element);
  EXPECT_EQ(integers, (Ints{2, 3, 4}));
  EXPECT_EQ(element, MPI_INT);
  EXPECT_EQ(MPI_Type_free(&inner), MPI_SUCCESS);
}

TEST_F(Datatypes, LargeCountsNeedTheLargeQueries) {
  const MPI_Count whole = MPI_Count{1} << 40;
  const MPI_Count part = whole / 2;
  const MPI_Count start = 7;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray_c(1, &whole, &part, &start, MPI_ORDER_C, MPI_SHORT, &type);
  int small = 0;
  MPI_Type_size(type, &small);
  EXPECT_EQ(small, MPI_UNDEFINED);
  EXPECT_EQ(class_of(MPI_Type_get_envelope(type, &small, &small, &small, &small)), MPI_ERR_TYPE);
  Ints integers(2);
  std::vector<MPI_Count> counts(3);
  MPI_Datatype old = MPI_DATATYPE_NULL;
  MPI_Type_get_contents_c(type, 2, 0, 3, 1, integers.data(), nullptr, counts.data(), &old);
  EXPECT_EQ(integers, (Ints{1, MPI_ORDER_C}));
  EXPECT_EQ(counts, (std::vector{whole, part, start}));
  MPI_Type_free(&type);
}

TEST_F(Datatypes, DupAndFreeRunTheAttributeFunctions) {
  int key = 0;
  int deletions = 0;
  const auto count_deletion = [](MPI_Datatype /*type*/, int /*key*/, void* value, void* /*state*/) -> int {
    ++*static_cast<int*>(value);
    return MPI_SUCCESS;
  };
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, count_deletion, &key, nullptr);
  MPI_Datatype type = committed_vector(2, 1, 2, MPI_INT);
  MPI_Type_set_attr(type, key, &deletions);
  MPI_Datatype copy = MPI_DATATYPE_NULL;
  MPI_Type_dup(type, &copy);
  EXPECT_EQ(MPI_Send(&key, 0, copy, MPI_PROC_NULL, 0, comm), MPI_SUCCESS);
  MPI_Type_free(&type);
  MPI_Type_free(&copy);
  EXPECT_EQ(deletions, 2);
  MPI_Type_free_keyval(&key);
}

TEST_F(Datatypes, SelectedTypesAreKeptAndCannotBeFreed) {
  MPI_Datatype first = MPI_DATATYPE_NULL;
  MPI_Datatype again = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &first);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
  EXPECT_EQ(first, again);
  int bytes = 0;
  MPI_Type_size(first, &bytes);
  EXPECT_EQ(bytes, 8);
  EXPECT_EQ(class_of(MPI_Type_free(&first)), MPI_ERR_TYPE);
  EXPECT_EQ(class_of(MPI_Type_create_f90_integer(39, &first)), MPI_ERR_ARG);
  MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &first);
  EXPECT_EQ(first, MPI_COMPLEX16);
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &first);
  EXPECT_EQ(first, MPI_DOUBLE_INT);
  MPI_Type_get_value_index(MPI_C_BOOL, MPI_INT, &first);
  EXPECT_EQ(first, MPI_DATATYPE_NULL);
}

TEST_F(Datatypes, BadArgumentsAreRefused) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const Ints four{4};
  const Ints three{3};
  EXPECT_EQ(class_of(MPI_Type_contiguous(-1, MPI_INT, &type)), MPI_ERR_COUNT);
  EXPECT_EQ(class_of(MPI_Type_vector(1, -1, 1, MPI_INT, &type)), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Type_indexed(1, nullptr, four.data(), MPI_INT, &type)), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type)), MPI_ERR_TYPE);
  EXPECT_EQ(text_of(MPI_Type_create_subarray(1, four.data(), three.data(), three.data(), MPI_ORDER_C, MPI_INT, &type)),
            "MPI_Type_create_subarray: array_of_starts[0] is 3, but it must be 0 to 1");
  const MPI_Count huge = MPI_Count{1} << 62;
  EXPECT_EQ(class_of(MPI_Type_contiguous_c(huge, MPI_INT, &type)), MPI_ERR_VALUE_TOO_LARGE);
  EXPECT_EQ(class_of(MPI_Type_create_hvector_c(3, 1, -huge, MPI_INT, &type)), MPI_ERR_VALUE_TOO_LARGE);
  EXPECT_EQ(class_of(MPI_Type_create_resized_c(MPI_INT, huge, huge, &type)), MPI_ERR_VALUE_TOO_LARGE);

  MPI_Type_indexed(1, three.data(), four.data(), MPI_INT, &type);
  MPI_Type_commit(&type);
  EXPECT_EQ(class_of(MPI_Send(nullptr, 1, type, next, 0, comm)), MPI_ERR_BUFFER);
  MPI_Type_free(&type);

  int data = 0;
  MPI_Type_create_resized_c(MPI_INT, 0, huge, &type);
  EXPECT_EQ(class_of(MPI_Send(&data, 0, type, MPI_PROC_NULL, 0, comm)), MPI_ERR_TYPE);
  EXPECT_EQ(class_of(MPI_Bcast(&data, 1, type, 0, comm)), MPI_ERR_TYPE);
  MPI_Type_commit(&type);
  EXPECT_EQ(class_of(MPI_Send(&data, 3, type, MPI_PROC_NULL, 0, comm)), MPI_ERR_COUNT);
  MPI_Datatype stale = type;
  MPI_Type_free(&type);
  EXPECT_EQ(class_of(MPI_Type_commit(&stale)), MPI_ERR_TYPE);
}

TEST_F(Datatypes, NestingEndsInAnErrorAndNotInAStackOverflow) {
  MPI_Datatype type = committed_vector(1, 1, 1, MPI_INT);
  MPI_Datatype deeper = MPI_DATATYPE_NULL;
  int depth = 1;
  for (; MPI_Type_dup(type, &deeper) == MPI_SUCCESS; ++depth, type = deeper) MPI_Type_free(&type);
  EXPECT_EQ(depth, 2048);
  MPI_Type_free(&type);
}

TEST_F(Datatypes, PackedDataIsAMessage) {
  MPI_Datatype odd = committed_vector(3, 1, 2, MPI_INT);
  const Ints out{1, 2, 3, 4, 5};
  Bytes packed(16);
  int position = 0;
  MPI_Pack(out.data(), 1, odd, packed.data(), 16, &position, comm);
  EXPECT_EQ(class_of(MPI_Pack(out.data(), 2, MPI_INT, packed.data(), 16, &position, comm)), MPI_ERR_TRUNCATE);
  MPI_Pack(&rank, 1, MPI_INT, packed.data(), 16, &position, comm);
  Ints in(4);
  MPI_Sendrecv(packed.data(), position, MPI_PACKED, next, 0, in.data(), 4, MPI_INT, previous, 0, comm,
               MPI_STATUS_IGNORE);
  EXPECT_EQ(in, (Ints{1, 3, 5, previous}));
  Ints spread(5);
  position = 4;
  MPI_Unpack(packed.data(), 16, &position, spread.data(), 1, odd, comm);
  EXPECT_EQ(spread, (Ints{3, 0, 5, 0, rank}));
  MPI_Type_free(&odd);
}

// Returns the value after the way there and back.
template <class T>
T through_external32(T value, MPI_Datatype type, const Bytes& expected) {
  MPI_Aint size = 0;
  MPI_Pack_external_size("external32", 1, type, &size);
  Bytes packed(size);
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &value, 1, type, packed.data(), size, &position);
  if (!expected.empty()) {
    EXPECT_EQ(packed, expected);
  }
  T back{};
  position = 0;
  MPI_Unpack_external("external32", packed.data(), size, &position, &back, 1, type);
  return back;
}

TEST_F(Datatypes, External32HasTheStandardsSizesAndOrder) {
  EXPECT_EQ(through_external32(-2L, MPI_LONG, {0xff, 0xff, 0xff, 0xfe}), -2L);
  EXPECT_EQ(through_external32(0xfffffffeUL, MPI_UNSIGNED_LONG, {0xff, 0xff, 0xff, 0xfe}), 0xfffffffeUL);
  EXPECT_EQ(through_external32(wchar_t{0x8abc}, MPI_WCHAR, {0x8a, 0xbc}), wchar_t{0x8abc});
  EXPECT_EQ(through_external32(-1, MPI_LOGICAL, {0, 0, 0, 1}), 1);
  const std::array complex{1.0F, -2.0F};
  EXPECT_EQ(through_external32(complex, MPI_C_FLOAT_COMPLEX, {0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0}), complex);
  struct ShortInt {
    short value;
    int index;
  };
  EXPECT_EQ(through_external32(ShortInt{1, 2}, MPI_SHORT_INT, {0, 1, 0, 0, 0, 2}).index, 2);

  const std::uint8_t foreign_truth = 0x80;
  std::uint8_t truth = 0;
  MPI_Aint position = 0;
  MPI_Unpack_external("external32", &foreign_truth, 1, &position, &truth, 1, MPI_C_BOOL);
  EXPECT_EQ(truth, 1);
  EXPECT_EQ(class_of(MPI_Pack_external_size("native", 1, MPI_INT, &position)), MPI_ERR_UNSUPPORTED_DATAREP);
}

TEST_F(Datatypes, External32KeepsEveryLongDouble) {
  using Limits = std::numeric_limits<long double>;
  Bytes binary128{0xc0, 0x00, 0x40};
  binary128.resize(16);
  EXPECT_EQ(through_external32(-2.5L, MPI_LONG_DOUBLE, binary128), -2.5L);
  for (const long double value : {1.0L / 3, 1 + Limits::epsilon(), Limits::max(), Limits::min(), Limits::min() / 2,
                                  Limits::denorm_min(), -Limits::infinity(), 0.0L}) {
    EXPECT_EQ(through_external32(value, MPI_LONG_DOUBLE, {}), value);
  }
  EXPECT_TRUE(std::signbit(through_external32(-0.0L, MPI_LONG_DOUBLE, {})));
  EXPECT_TRUE(std::isnan(through_external32(Limits::quiet_NaN(), MPI_LONG_DOUBLE, {})));
}

using Operations = Job;

// Composes the functions x -> a x + b, which is associative and does not commute.
using Line = std::array<unsigned, 2>;
Line compose(const Line& first, const Line& second) { return {first[0] * second[0], first[1] * second[0] + second[1]}; }

template <class Count>
void compose_lines(void* in, void* inout, Count* count, MPI_Datatype* type) {
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  EXPECT_EQ(bytes, static_cast<int>(sizeof(Line)));
  for (Count index = 0; index < *count; ++index) {
    Line& line = static_cast<Line*>(inout)[index];
    line = compose(static_cast<Line*>(in)[index], line);
  }
}

TEST_F(Operations, AUsersOperationKeepsRankOrderAndOutlivesItsHandles) {
  MPI_Datatype type = committed_vector(1, 2, 2, MPI_UNSIGNED);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(compose_lines<int>, 0, &op);
  int commutes = 1;
  MPI_Op_commutative(op, &commutes);
  EXPECT_EQ(commutes, 0);
  const auto line_of = [](unsigned owner) { return Line{2 * owner + 3, owner}; };
  Line expected = line_of(0);
  for (int other = 1; other < size; ++other) expected = compose(expected, line_of(other));
  Line line = line_of(rank);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &line, 1, type, op, comm, &request);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(line, expected);
}

TEST_F(Operations, AUsersOperationMayAssignFieldsThatTheDatatypeLeavesOut) {
  struct Record {
    int key;
    std::array<char, 5000> rest;
  };
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, sizeof(Record), &type);
  MPI_Type_commit(&type);
  MPI_Op op = MPI_OP_NULL;
  const auto keep_larger = [](void* in, void* inout, int* /*count*/, MPI_Datatype* /*type*/) {
    auto& kept = *static_cast<Record*>(inout);
    kept = Record{std::max(static_cast<Record*>(in)->key, kept.key), {}};
  };
  MPI_Op_create(keep_larger, 1, &op);
  Record record{rank, {}};
  MPI_Allreduce(MPI_IN_PLACE, &record, 1, type, op, comm);
  EXPECT_EQ(record.key, size - 1);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

TEST_F(Operations, ReduceLocalTakesALargeCountFunction) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create_c(compose_lines<MPI_Count>, 0, &op);
  const Line in{2, 3};
  Line inout{5, 7};
  MPI_Reduce_local(&in, &inout, 1, MPI_2INT, op);
  EXPECT_EQ(inout, (Line{10, 22}));
  EXPECT_EQ(class_of(MPI_Reduce_local(&inout, &inout, 1, MPI_2INT, op)), MPI_ERR_BUFFER);
  MPI_Op_free(&op);
  op = MPI_SUM;
  EXPECT_EQ(class_of(MPI_Op_free(&op)), MPI_ERR_OP);
}

TEST_F(Operations, PredefinedOnesWorkOnDerivedTypesOfOneElement) {
  for (const int stride : {1, 2}) {
    MPI_Datatype type = committed_vector(3000, 1, stride, MPI_INT);
    Ints values(6000, rank + 1);
    Ints expected = values;
    for (int index = 0; index < 3000 * stride; index += stride) expected[index] = size * (size + 1) / 2;
    MPI_Allreduce(MPI_IN_PLACE, values.data(), 1, type, MPI_SUM, comm);
    EXPECT_TRUE(values == expected);
    MPI_Type_free(&type);
  }
  const std::array types{MPI_INT, MPI_FLOAT};
  const std::array<MPI_Aint, 2> offsets{0, 4};
  MPI_Datatype mixed = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, Ints{1, 1}.data(), offsets.data(), types.data(), &mixed);
  MPI_Type_commit(&mixed);
  EXPECT_EQ(class_of(MPI_Reduce_local(Ints(2).data(), Ints(2).data(), 1, mixed, MPI_SUM)), MPI_ERR_OP);
  MPI_Type_free(&mixed);
}

TEST_F(Operations, MaxlocWorksOnAnyPairAndOnTypesMadeOfIt) {
  struct Pair {
    float value;
    std::int64_t index;
  };
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_get_value_index(MPI_FLOAT, MPI_INT64_T, &pair);
  MPI_Datatype ends = committed_vector(2, 1, 2, pair);
  const std::array<Pair, 3> in{{{2, 10}, {9, 11}, {1, 12}}};
  std::array<Pair, 3> inout{{{1, 20}, {0, 21}, {1, 22}}};
  MPI_Reduce_local(in.data(), inout.data(), 1, ends, MPI_MAXLOC);
  EXPECT_EQ((std::array{inout[0].index, inout[1].index, inout[2].index}), (std::array<std::int64_t, 3>{10, 21, 12}));
  MPI_Type_free(&ends);
}

}  // namespace
}  // namespace weft::test
