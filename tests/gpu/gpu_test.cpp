// GPU buffers. Most cases make the same calls on the host's memory and on a GPU's, and compare the results.
#include <mpi-ext.h>

#include <array>
#include <functional>
#include <random>

#include "tests/gpu/cuda.hpp"
#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using Memory = Array<std::uint8_t>;

class GpuBuffers : public Job {
 protected:
  // Even ranks have the GPU throughout, and odd ranks also try the host.
  template <class T>
  void expect_as_on_host(const std::vector<T>& input, std::size_t output_count,
                         const std::type_identity_t<std::function<int(T*, T*)>>& call) const {
    const auto result_in = [&](Place from, Place to) {
      const Array<T> in(from, input);
      const Array<T> out(to, std::vector<T>(output_count, input.front()));
      EXPECT_EQ(call(in.data(), out.data()), MPI_SUCCESS);
      return out.read();
    };
    const std::vector<T> expected = result_in(Place::host, Place::host);
    const bool is_odd = rank % 2 == 1;
    for (const auto& [from, to] : {std::pair(Place::device, Place::device),
                                   {is_odd ? Place::host : Place::device, is_odd ? Place::host : Place::pool},
                                   {is_odd ? Place::managed : Place::pinned, is_odd ? Place::pinned : Place::device}}) {
      ASSERT_TRUE(result_in(from, to) == expected) << static_cast<int>(from) << " to " << static_cast<int>(to);
    }
  }

  template <class T>
  std::vector<T> numbers(std::size_t count) const {
    std::vector<T> values;
    for (const std::uint8_t byte : pattern(count, rank)) values.push_back(static_cast<T>(byte % 7));
    return values;
  }

  int pass_on(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
              MPI_Datatype in_type) const {
    return MPI_Sendrecv(out, out_count, out_type, next, 0, in, in_count, in_type, previous, 0, comm, MPI_STATUS_IGNORE);
  }
  int pass_on(const Memory& out, const Memory& in) const {
    return pass_on(out.data(), out.count(), MPI_BYTE, in.data(), in.count(), MPI_BYTE);
  }

  static MPI_Datatype spaced(int count, int stride, MPI_Datatype element) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(count, 1, stride, element, &type);
    MPI_Type_commit(&type);
    return type;
  }
};

TEST_F(GpuBuffers, TheLibrarySaysThatItTakesThemAndNoticesCudaLate) {
  EXPECT_EQ(MPIX_Query_cuda_support(), 1);
  EXPECT_EQ(value_in(MPI_INFO_ENV, "mpi_memory_alloc_kinds"), "mpi,system,cuda");
  int before = rank;
  MPI_Bcast(&before, 1, MPI_INT, 0, comm);
  const Array<int> value(Place::device, {rank + 5});
  MPI_Bcast(value.data(), 1, MPI_INT, 0, comm);
  EXPECT_EQ(value.read()[0], 5);
}

TEST_F(GpuBuffers, MessagesOfEverySizeGoBetweenEveryKindOfMemory) {
  using enum Place;
  for (const std::size_t bytes : {0, 1, 40'001, 65'537, 4'500'007}) {
    const Bytes own = pattern(bytes, rank);
    const Bytes expected = pattern(bytes, previous);
    for (const auto& [from, to] : {std::pair(device, device),
                                   {device, host},
                                   {host, device},
                                   {pool, managed},
                                   {managed, pool},
                                   {pinned, device},
                                   {device, pool}}) {
      const Memory in(to, Bytes(bytes));
      pass_on(Memory(from, own), in);
      ASSERT_TRUE(in.read() == expected) << bytes << " from " << static_cast<int>(from) << " to "
                                         << static_cast<int>(to);
    }
  }
}

TEST_F(GpuBuffers, ManyMessagesAreUnderWayAtOnceAndMayComeEarly) {
  constexpr int messages = 6;
  constexpr int each = 700'000;
  for (const Place place : {Place::device, Place::pool}) {
    const Memory out(place, pattern(std::size_t{messages} * each, rank));
    const Memory in(place, Bytes(out.count()));
    std::vector<MPI_Request> requests;
    for (std::ptrdiff_t index = 0; index < messages; ++index) {
      MPI_Isend(out.data() + index * each, each, MPI_BYTE, next, static_cast<int>(index), comm,
                &requests.emplace_back());
    }
    MPI_Barrier(comm);
    for (std::ptrdiff_t index = messages - 1; index >= 0; --index) {
      MPI_Irecv(in.data() + index * each, each, MPI_BYTE, previous, static_cast<int>(index), comm,
                &requests.emplace_back());
    }
    MPI_Waitall(2 * messages, requests.data(), MPI_STATUSES_IGNORE);
    ASSERT_TRUE(in.read() == pattern(out.count(), previous));
  }
}

TEST_F(GpuBuffers, ATruncatedMessageStopsAtTheEndOfItsBuffer) {
  const Memory out(Place::device, pattern(300'000, rank));
  const Memory in(Place::device, Bytes(out.count()));
  EXPECT_EQ(class_of(pass_on(out.data(), out.count(), MPI_BYTE, in.data(), 100'001, MPI_BYTE)), MPI_ERR_TRUNCATE);
  Bytes expected = pattern(100'001, previous);
  expected.resize(out.count());
  EXPECT_TRUE(in.read() == expected);
}

TEST_F(GpuBuffers, AnAddressThatWasFreedAndReusedGivesItsNewData) {
  const Memory in(Place::device, Bytes(3'000'000));
  auto* const handles_opened = driver_function<int()>("stand_in_handles_opened");
  for (int turn = 0; turn < 4; ++turn) {
    const Memory out(Place::device, pattern(in.count(), rank + turn));
    pass_on(out, in);
    ASSERT_TRUE(in.read() == pattern(in.count(), previous + turn));
    const int before = handles_opened != nullptr ? handles_opened() : 0;
    pass_on(out, in);
    EXPECT_TRUE(handles_opened == nullptr || handles_opened() == before);
  }
}

TEST_F(GpuBuffers, AMessageWaitsForTheDefaultStream) {
  for (const std::size_t bytes : {100, 3'000'000}) {
    const Memory out(Place::device, Bytes(bytes));
    const Memory in(Place::device, Bytes(bytes));
    for (int value = 1; value <= 50; ++value) CU(cuMemsetD8Async, address_of(out.data()), value, bytes, nullptr);
    pass_on(out, in);
    EXPECT_TRUE(in.read() == Bytes(bytes, 50));
  }
}

TEST_F(GpuBuffers, RandomDatatypesMoveAsOnTheHost) {
  std::mt19937 random(11);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  for (int turn = 0; turn < 24; ++turn) {
    MPI_Datatype type =
        std::array{MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX, MPI_SHORT_INT}[turn % 6];
    for (int level = below(3); level >= 0; --level) {
      const int length = 1 + below(3);
      const std::array lengths{length, below(2) == 0 ? length : 4, length};
      const std::array places{10, 0, 5};
      MPI_Datatype inner = type;
      below(2) == 0 ? MPI_Type_vector(3, length, 4, inner, &type)
                    : MPI_Type_indexed(3, lengths.data(), places.data(), inner, &type);
    }
    MPI_Type_commit(&type);
    MPI_Aint lb = 0;
    MPI_Aint extent = 0;
    int bytes = 0;
    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_size(type, &bytes);
    const int count = 1 + (turn % 4 == 0 ? 150'000 : 2000) / bytes;
    const Bytes input = pattern(count * extent, rank + turn);
    expect_as_on_host(input, input.size(),
                      [&](void* in, void* out) { return pass_on(in, count, type, out, count, type); });
    expect_as_on_host(input, input.size(),
                      [&](void* in, void* out) { return pass_on(in, count * bytes, MPI_PACKED, out, count, type); });
    expect_as_on_host(input, input.size(), [&](void* in, void* out) {
      int position = 0;
      return MPI_Pack(in, count, type, out, count * bytes, &position, comm);
    });
    MPI_Type_free(&type);
  }
}

TEST_F(GpuBuffers, AColumnLongerThanABlockArrivesInARow) {
  constexpr int rows = 150'000;
  MPI_Datatype column = spaced(rows, 3, MPI_DOUBLE);
  expect_as_on_host(numbers<double>(std::size_t{3} * rows), rows,
                    [&](double* in, double* out) { return pass_on(in + 1, 1, column, out, rows, MPI_DOUBLE); });
  MPI_Type_free(&column);
}

TEST_F(GpuBuffers, OtherSendsAndTheExternalFormTakeThem) {
  constexpr int count = 30'000;
  const std::vector<int> input = numbers<int>(count);
  expect_as_on_host(input, count, [&](int* in, int* out) {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(in, count, MPI_INT, next, 0, comm);
    MPI_Recv(out, count, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    void* detached = nullptr;
    int bytes = 0;
    MPI_Buffer_detach(static_cast<void*>(&detached), &bytes);
    return MPI_Sendrecv_replace(out, count, MPI_INT, next, 0, previous, 0, comm, MPI_STATUS_IGNORE);
  });
  expect_as_on_host(input, 2 * input.size(), [&](int* in, int* out) {
    constexpr MPI_Aint bytes = count * sizeof(int);
    std::array<MPI_Aint, 2> positions{};
    MPI_Pack_external("external32", in, count, MPI_INT, out, bytes, positions.data());
    return MPI_Unpack_external("external32", out, bytes, &positions[1], out + count, count, MPI_INT);
  });
}

// The later rounds find the communicator's hall open, where there is shared memory.
TEST_F(GpuBuffers, EveryCollectiveTakesThem) {
  for (const int count : {3, 20'000, 5}) {
    const std::size_t all = std::size_t{1} * count * size;
    const std::vector<int> input = numbers<int>(all);
    const std::vector<int> counts(size, count);
    const std::vector<MPI_Datatype> types(size, MPI_INT);
    std::vector<int> places(size);
    std::vector<int> offsets(size);
    for (int index = 0; index < size; ++index) offsets[index] = 4 * (places[index] = (size - 1 - index) * count);
    const int root = size - 1;
    const auto check = [&](const std::function<int(int*, int*)>& call) { expect_as_on_host(input, all, call); };
    check([&](int* in, int* out) { return MPI_Bcast(rank == root ? in : out, count, MPI_INT, root, comm); });
    check([&](int* in, int* out) { return MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, root, comm); });
    check([&](int* in, int* out) {
      return MPI_Scatterv(in, counts.data(), places.data(), MPI_INT, out, count, MPI_INT, root, comm);
    });
    check([&](int* in, int* out) { return MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, comm); });
    check([&](int* in, int* out) { return MPI_Alltoall(in, count, MPI_INT, out, count, MPI_INT, comm); });
    check([&](int* in, int* out) {
      return MPI_Alltoallw(in, counts.data(), offsets.data(), types.data(), out, counts.data(), offsets.data(),
                           types.data(), comm);
    });
    check([&](int* in, int* out) { return MPI_Reduce(in, out, count, MPI_INT, MPI_MAX, root, comm); });
    check([&](int* in, int* out) { return MPI_Reduce_scatter_block(in, out, count, MPI_INT, MPI_SUM, comm); });
    check([&](int* in, int* out) { return MPI_Exscan(in, out, count, MPI_INT, MPI_SUM, comm); });
    check([&](int* in, int* out) {
      MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, comm);
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Iallreduce(MPI_IN_PLACE, out, count, MPI_INT, MPI_SUM, comm, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Alltoall_init(MPI_IN_PLACE, 0, MPI_INT, out, count, MPI_INT, comm, MPI_INFO_NULL, &request);
      MPI_Start(&request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      return MPI_Request_free(&request);
    });
  }
}

TEST_F(GpuBuffers, EveryOperationGivesTheHostsBits) {
  const auto check = [&]<class T>(T /*kind*/, MPI_Datatype type, std::initializer_list<MPI_Op> ops, int parts = 1) {
    std::vector<T> input = numbers<T>(600);
    for (T& value : input) value = static_cast<T>(value * 23 - 46) / static_cast<T>(std::is_integral_v<T> ? 1 : 7);
    for (MPI_Op op : ops) {
      expect_as_on_host(input, 600, [&](T* in, T* out) { return MPI_Allreduce(in, out, 600 / parts, type, op, comm); });
    }
  };
  check(std::int8_t{}, MPI_INT8_T, {MPI_SUM, MPI_MIN, MPI_LXOR});
  check(std::uint16_t{}, MPI_UINT16_T, {MPI_PROD, MPI_MAX, MPI_BXOR});
  check(int{}, MPI_INT, {MPI_LAND, MPI_LOR, MPI_BAND});
  check(std::int64_t{}, MPI_INT64_T, {MPI_BOR, MPI_MIN});
  check(int{}, MPI_2INT, {MPI_MINLOC, MPI_MAXLOC}, 2);
  check(float{}, MPI_FLOAT, {MPI_SUM, MPI_MAX});
  check(double{}, MPI_C_DOUBLE_COMPLEX, {MPI_SUM, MPI_PROD}, 2);
  check(0.0L, MPI_LONG_DOUBLE, {MPI_SUM});
  MPI_Datatype ends = spaced(2, 2, MPI_DOUBLE);
  check(double{}, ends, {MPI_PROD}, 3);
  MPI_Type_free(&ends);
  MPI_Op own = MPI_OP_NULL;
  const auto toggle = [](void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
    for (int index = 0; index < *count; ++index) static_cast<int*>(inout)[index] ^= static_cast<int*>(in)[index];
  };
  MPI_Op_create(toggle, 0, &own);
  check(int{}, MPI_INT, {own});
  MPI_Op_free(&own);
}

TEST_F(GpuBuffers, WindowsAndTheirOriginsMayBothBeOnOne) {
  constexpr int count = 40'000;
  MPI_Datatype every_other = spaced(100, 2, MPI_INT64_T);
  for (const bool is_dynamic : {false, true}) {
    expect_as_on_host(numbers<std::int64_t>(count), count, [&](std::int64_t* in, std::int64_t* exposed) {
      MPI_Win window = MPI_WIN_NULL;
      MPI_Aint start = 0;
      constexpr MPI_Aint word = sizeof *in;
      if (is_dynamic) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window);
        MPI_Win_attach(window, exposed, count * word);
        MPI_Get_address(exposed, &start);
        MPI_Sendrecv_replace(&start, 1, MPI_AINT, previous, 0, next, 0, comm, MPI_STATUS_IGNORE);
      } else {
        MPI_Win_create(exposed, count * word, 1, MPI_INFO_NULL, comm, &window);
      }
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
      MPI_Put(in, count, MPI_INT64_T, next, start, count, MPI_INT64_T, window);
      MPI_Win_flush(next, window);
      MPI_Accumulate(in, 100, MPI_INT64_T, next, start, 1, every_other, MPI_SUM, window);
      MPI_Fetch_and_op(&in[1], &in[200], MPI_INT64_T, next, start + word, MPI_SUM, window);
      MPI_Compare_and_swap(&in[5], &in[3], &in[201], MPI_INT64_T, next, start + 3 * word, window);
      MPI_Win_flush(next, window);
      MPI_Get(&in[300], 1, every_other, next, start, 100, MPI_INT64_T, window);
      MPI_Win_flush(next, window);
      MPI_Put(&in[200], 300, MPI_INT64_T, next, start + 1000 * word, 300, MPI_INT64_T, window);
      MPI_Win_unlock(next, window);
      return MPI_Win_free(&window);
    });
  }
  MPI_Type_free(&every_other);
}

TEST_F(GpuBuffers, AnItemThatIsPartlyOnTheHostIsRefused) {
  const Array<int> there(Place::device, {1});
  const int here = 2;
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(there.data(), addresses.data());
  MPI_Get_address(&here, &addresses[1]);
  MPI_Datatype both = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(2, 1, addresses.data(), MPI_INT, &both);
  MPI_Type_commit(&both);
  expect_error(MPI_Send(MPI_BOTTOM, 1, both, next, 0, comm), MPI_ERR_BUFFER, "partly on a GPU");
  MPI_Type_free(&both);
}

TEST_F(GpuBuffers, AFailureOfCudaIsAnErrorThatNamesIt) {
  const Array<int> value(Place::device, {1});
  auto* const fail = driver_function<void(CUresult)>("stand_in_fail");
  if (fail == nullptr) GTEST_SKIP() << "a real context would not recover";
  fail(CUDA_ERROR_ILLEGAL_ADDRESS);
  const int code = MPI_Send(value.data(), 1, MPI_INT, next, 0, comm);
  fail(CUDA_SUCCESS);
  expect_error(code, MPI_ERR_OTHER, "CUDA_ERROR_ILLEGAL_ADDRESS");
}

}  // namespace
}  // namespace weft::test
