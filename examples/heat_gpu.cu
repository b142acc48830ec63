// heat.c on a GPU. The plate never leaves the GPU's memory: MPI takes the device pointers as they are, and waits for
// the kernels of the default stream by itself.
//
//   nvcc -O2 heat_gpu.cu -o heat_gpu -I DIR/include -L DIR/lib -lmpi_abi -Xlinker -rpath,DIR/lib
//   mpiexec -n 4 ./heat_gpu [CELLS_A_SIDE [STEPS]]
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

constexpr double pi = 3.14159265358979323846;
constexpr double rate = 0.2;
constexpr int waves_down = 3;
constexpr int waves_across = 2;

// Rows 1 to `rows` are this rank's. Rows 0 and rows + 1 mirror the neighbours', and a border column lies on each side.
struct Band {
  __host__ __device__ double* row(double* cells, int index) const { return cells + size_t(index) * (side + 2); }
  __device__ double first_temperature(int y, int x) const {
    const double angle = pi / (side + 1);
    return sin(waves_down * angle * (first_row + y)) * sin(waves_across * angle * x);
  }

  int side, first_row, rows;
  double *now, *next;
};

// Each kernel has a block for each row.
__global__ void heat_up(Band band) {
  const int y = blockIdx.x + 1;
  for (int x = threadIdx.x + 1; x <= band.side; x += blockDim.x)
    band.row(band.now, y)[x] = band.first_temperature(y, x);
}

__global__ void step(Band band) {
  const int y = blockIdx.x + 1;
  const double *up = band.row(band.now, y - 1), *here = band.row(band.now, y), *down = band.row(band.now, y + 1);
  for (int x = threadIdx.x + 1; x <= band.side; x += blockDim.x) {
    band.row(band.next, y)[x] = here[x] + rate * (up[x] + down[x] + here[x - 1] + here[x + 1] - 4 * here[x]);
  }
}

__global__ void count_wrong_cells(Band band, double shrunk, int* wrong) {
  const int y = blockIdx.x + 1;
  for (int x = threadIdx.x + 1; x <= band.side; x += blockDim.x) {
    if (!(fabs(band.row(band.now, y)[x] - shrunk * band.first_temperature(y, x)) < 1e-10)) atomicAdd(wrong, 1);
  }
}

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "heat_gpu: %s\n", cudaGetErrorString(result));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

template <class T>
T* zeros_on_gpu(size_t count) {
  T* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(T)));
  check(cudaMemset(array, 0, count * sizeof(T)));
  return array;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, size = 0, gpus = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int side = argc > 1 ? std::atoi(argv[1]) : 2048;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 200;
  if (side < size || steps < 1) {
    if (rank == 0)
      std::fputs("usage: heat_gpu [CELLS_A_SIDE [STEPS]], with a row for each rank and 1 step or more\n", stderr);
    MPI_Finalize();
    return 2;
  }
  check(cudaGetDeviceCount(&gpus));
  check(cudaSetDevice(rank % gpus));

  const int first_row = int(1LL * side * rank / size);
  const int rows = int(1LL * side * (rank + 1) / size) - first_row;
  const int width = side + 2;
  Band band{side, first_row, rows, zeros_on_gpu<double>(size_t(rows + 2) * width),
            zeros_on_gpu<double>(size_t(rows + 2) * width)};
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
  heat_up<<<rows, 256>>>(band);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int done = 0; done < steps; ++done) {
    MPI_Sendrecv(band.row(band.now, 1), width, MPI_DOUBLE, above, 0, band.row(band.now, rows + 1), width, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band.row(band.now, rows), width, MPI_DOUBLE, below, 0, band.row(band.now, 0), width, MPI_DOUBLE, above,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    step<<<rows, 256>>>(band);
    std::swap(band.now, band.next);
  }

  const double angle = pi / (side + 1);
  const double shrunk =
      std::pow(1 + rate * (2 * std::cos(waves_down * angle) + 2 * std::cos(waves_across * angle) - 4), steps);
  int* wrong_here = zeros_on_gpu<int>(1);
  count_wrong_cells<<<rows, 256>>>(band, shrunk, wrong_here);
  check(cudaGetLastError());
  int wrong = 0;
  MPI_Allreduce(wrong_here, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf("heat_gpu: %d ranks, %d x %d cells, %d steps, %.6f s, answer %s\n", size, side, side, steps,
                MPI_Wtime() - start, wrong == 0 ? "correct" : "WRONG");
  }
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
