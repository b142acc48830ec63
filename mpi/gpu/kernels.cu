#include "mpi/gpu/work.hpp"

namespace weft::gpu {

template <class Work>
__device__ void share_out(const Work& work, Word items) {
  const Word threads = Word{gridDim.x} * blockDim.x;
  for (Word item = Word{blockIdx.x} * blockDim.x + threadIdx.x; item < items; item += threads) perform(work, item);
}

extern "C" __global__ void weft_move(Move work, Word items) { share_out(work, items); }
extern "C" __global__ void weft_combine(Combine work, Word items) { share_out(work, items); }

}  // namespace weft::gpu
