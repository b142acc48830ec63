#include "mpi/gpu/locate.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "mpi/gpu/cuda_gpu.hpp"
#include "platform/cuda_driver.hpp"

namespace weft {

class Gpus : public Object {
 public:
  Gpus(Process& process, void* library) : process_(process), driver_(library) {}

  Gpu* at(const std::byte* address) {
    const std::optional<cuda::Allocation> allocation = driver_.allocation_at(address);
    if (!allocation) return nullptr;
    CUcontext context = allocation->context != nullptr ? allocation->context : primary_context(allocation->device);
    // A context that was reset keeps its handle, but not its id.
    unsigned long long id = 0;
    WEFT_CUDA(driver_, cuCtxGetId, context, &id);
    std::unique_ptr<gpu::CudaGpu>& gpu = by_context_[id];
    if (!gpu) gpu = std::make_unique<gpu::CudaGpu>(process_, driver_, context, id);
    return gpu.get();
  }

  // Whether every part of one repetition of `layout` starts on `gpu`.
  bool lies_on(const Gpu* gpu, const Layout& layout, const std::byte* base) {
    base = displaced(base, layout.offset);
    if (!layout.sequence) return at(base) == gpu;
    const auto is_run_there = [&](std::ptrdiff_t offset) { return at(displaced(base, offset)) == gpu; };
    const auto is_part_there = [&](const Layout& part) { return lies_on(gpu, part, base); };
    return std::ranges::all_of(layout.sequence->offsets, is_run_there) &&
           std::ranges::all_of(layout.sequence->parts, is_part_there);
  }

 private:
  CUcontext primary_context(int ordinal) {
    CUcontext& context = primaries_[ordinal];
    unsigned long long id = 0;
    if (context != nullptr && driver_.cuCtxGetId(context, &id) == CUDA_SUCCESS) return context;
    CUdevice device = 0;
    WEFT_CUDA(driver_, cuDeviceGet, &device, ordinal);
    WEFT_CUDA(driver_, cuDevicePrimaryCtxRetain, &context, device);
    return context;
  }

  Process& process_;
  cuda::Driver driver_;
  std::map<unsigned long long, std::unique_ptr<gpu::CudaGpu>> by_context_;
  std::map<int, CUcontext> primaries_;
};

const std::string_view memory_kinds = "mpi,system,cuda";

bool has_loaded_cuda(Process& process) {
  if (process.gpus) return true;
  void* const library = hold_cuda_driver(process.cuda_watch);
  if (library == nullptr) return false;
  process.cuda_watch.hint = &DriverWatch::always_look;
  process.gpus = make_ref<Gpus>(process, library);
  return true;
}

Gpu* find_gpu(Process& process, const void* base, std::size_t count, const Datatype* type) try {
  if (!has_loaded_cuda(process) || count == 0 || (type != nullptr && type->size == 0)) return nullptr;
  const std::byte* const first = displaced(base, type != nullptr ? type->true_lb : 0);
  Gpu* const gpu = process.gpus->at(first);
  // Only a datatype with gaps can join separate allocations. One that reaches across the address space has each part
  // asked about.
  constexpr std::ptrdiff_t far_apart = std::ptrdiff_t{1} << 32;
  if (type != nullptr && type->contiguous_items == 0 &&
      (process.gpus->at(displaced(first, type->true_extent - 1)) != gpu ||
       (type->true_extent > far_apart && !process.gpus->lies_on(gpu, type->layout, displaced(base, 0))))) {
    fail(MPI_ERR_BUFFER, "an item of ", type->label(), " lies partly on a GPU and partly elsewhere");
  }
  // The usual failure is a kernel's, and here it can still be returned.
  if (gpu != nullptr) static_cast<gpu::CudaGpu*>(gpu)->context.check_default_stream();
  return gpu;
} catch (const cuda::Failure& failure) {
  fail(MPI_ERR_OTHER, failure.what());
}

}  // namespace weft
