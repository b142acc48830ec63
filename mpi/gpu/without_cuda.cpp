// Stands for the rest of this folder in a build with no CUDA Toolkit, where all memory is taken to be the host's.
#include "mpi/gpu/locate.hpp"

namespace weft {

const std::string_view memory_kinds = "mpi,system";

Gpu* find_gpu(Process& process, const void* /*base*/, std::size_t /*count*/, const Datatype* /*type*/) {
  static const std::atomic<const void*> never = nullptr;
  process.cuda_watch.hint = &never;
  return nullptr;
}

bool has_loaded_cuda(Process& /*process*/) { return false; }

}  // namespace weft
