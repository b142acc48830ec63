// Times messages between two ranks' GPU buffers, beside what a program would otherwise do: copy, send, copy.
// Each figure is a median in microseconds, and for a message half a round trip.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <functional>

#include "tests/gpu/cuda.hpp"

namespace weft::test {
namespace {

using Step = std::function<void()>;
using Memory = Array<char>;

int rank_here() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

double median_of(const Step& step, const Step& prepare) {
  std::vector<double> times(31);
  for (double& time : times) {
    prepare();
    const double start = MPI_Wtime();
    step();
    time = (MPI_Wtime() - start) * 1e6;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// The data is new in every turn, as the host's copies pass over what is unchanged.
Step refill(const Memory& memory) {
  return [&memory, turn = rank_here()]() mutable {
    CU(cuMemsetD8Async, address_of(memory.data()), turn += 2, memory.count(), nullptr);
    CU(cuStreamSynchronize, nullptr);
    MPI_Barrier(MPI_COMM_WORLD);
  };
}

double one_way(const Step& send, const Step& receive, const Memory& data) {
  const Step& first = rank_here() == 0 ? send : receive;
  const Step& second = rank_here() == 0 ? receive : send;
  return median_of([&] { first(), second(); }, refill(data)) / 2;
}

void send(const void* data, int count, MPI_Datatype type = MPI_BYTE) {
  MPI_Send(data, count, type, 1 - rank_here(), 0, MPI_COMM_WORLD);
}

void receive(void* data, int count, MPI_Datatype type = MPI_BYTE) {
  MPI_Recv(data, count, type, 1 - rank_here(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void time_contiguous(int bytes) {
  const std::vector<char> zeros(bytes);
  const Memory out(Place::device, zeros);
  const Memory in(Place::device, zeros);
  const auto by_hand = [&](Place place) {
    const Memory stage(place, zeros);
    return one_way([&] { copy_now(stage.data(), out.data(), bytes), send(stage.data(), bytes); },
                   [&] { receive(stage.data(), bytes), copy_now(in.data(), stage.data(), bytes); }, out);
  };
  const double direct = one_way([&] { send(out.data(), bytes); }, [&] { receive(in.data(), bytes); }, out);
  const double pinned = by_hand(Place::pinned);
  const double pageable = by_hand(Place::host);
  constexpr int in_a_row = 8;
  const auto stream = [&] {
    for (int turn = 0; turn < in_a_row; ++turn) rank_here() == 0 ? send(out.data(), bytes) : receive(in.data(), bytes);
    MPI_Barrier(MPI_COMM_WORLD);
  };
  const double streamed = median_of(stream, [&] { refill(out)(), stream(); }) / in_a_row;
  if (rank_here() != 0) return;
  const double plain = median_of([&] { copy_now(in.data(), out.data(), bytes); }, [] {});
  std::printf("%9d bytes %8.1f, in a stream %8.1f  by hand: pinned %8.1f, pageable %8.1f  one copy on the GPU %5.1f\n",
              bytes, direct, streamed, pinned, pageable, plain);
}

void time_column(int rows, int columns) {
  const int bytes = rows * static_cast<int>(sizeof(double));
  const std::size_t pitch = columns * sizeof(double);
  const Memory matrix(Place::device, std::vector<char>(rows * pitch));
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(rows, 1, columns, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  const auto copy_2d = [&](const void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch) {
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    copy.srcDevice = address_of(from);
    copy.srcPitch = from_pitch;
    copy.dstDevice = address_of(to);
    copy.dstPitch = to_pitch;
    copy.WidthInBytes = sizeof(double);
    copy.Height = rows;
    CU(cuMemcpy2D, &copy);
  };
  const Memory stage(Place::pinned, std::vector<char>(bytes));
  const double direct =
      one_way([&] { send(matrix.data(), 1, column); }, [&] { receive(matrix.data() + 8, 1, column); }, matrix);
  const double by_hand =
      one_way([&] { copy_2d(stage.data(), 8, matrix.data(), pitch), send(stage.data(), bytes); },
              [&] { receive(stage.data(), bytes), copy_2d(matrix.data() + 8, pitch, stage.data(), 8); }, matrix);
  MPI_Type_free(&column);
  if (rank_here() == 0)
    std::printf("column of %7d x %5d doubles  %9.1f  cuMemcpy2D and send %9.1f\n", rows, columns, direct, by_hand);
}

void time_allreduce(int bytes) {
  const Memory data(Place::device, std::vector<char>(bytes));
  const Memory stage(Place::pinned, std::vector<char>(bytes));
  const auto sum = [&](const Memory& terms) {
    MPI_Allreduce(MPI_IN_PLACE, terms.data(), bytes / 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  };
  const double direct = median_of([&] { sum(data); }, refill(data));
  const double by_hand = median_of(
      [&] { copy_now(stage.data(), data.data(), bytes), sum(stage), copy_now(data.data(), stage.data(), bytes); },
      refill(data));
  if (rank_here() == 0) std::printf("allreduce of %9d bytes  %9.1f  by hand: pinned %9.1f\n", bytes, direct, by_hand);
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) try {
  using namespace weft::test;
  MPI_Init(&argc, &argv);
  for (const int bytes : {8, 4 << 10, 64 << 10, 300'000, 1 << 20, 4 << 20, 64 << 20}) time_contiguous(bytes);
  for (const auto& [rows, columns] : {std::pair(4096, 4096), {65536, 512}, {524288, 64}}) time_column(rows, columns);
  for (const int bytes : {8, 64 << 10, 300'000, 4 << 20, 64 << 20}) time_allreduce(bytes);
  return MPI_Finalize();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
