// Tells a GPU's memory from the host's. A program that has not loaded CUDA pays two loads for that.
#pragma once

#include <cstddef>

#include "mpi/core/process.hpp"

namespace weft {

// Throws if the GPU cannot be used, or if the data lies partly in the host's memory.
Gpu* find_gpu(Process& process, const void* base, std::size_t count, const Datatype* type);

// The GPU that holds `count` items, or plain bytes if there is no `type`. Null for the host.
WEFT_INLINE Gpu* gpu_of(Process& process, const void* base, std::size_t count, const Datatype* type = nullptr) {
  if (!process.may_have_gpu()) [[likely]] {
    return nullptr;
  }
  return find_gpu(process, base, count, type);
}

bool has_loaded_cuda(Process& process);

}  // namespace weft
