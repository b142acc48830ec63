// The CUDA driver's functions, from the library that the program has loaded.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>

// cuda.h turns each name into that of the function's current version, which is the one to look up.
#define WEFT_CUDA_FUNCTIONS(each)                                                                                    \
  each(cuCtxGetId) each(cuCtxPopCurrent) each(cuCtxPushCurrent) each(cuDevicePrimaryCtxRetain) each(cuDeviceGet)     \
      each(cuEventCreate) each(cuEventRecord) each(cuEventSynchronize) each(cuGetErrorName) each(cuGetErrorString)   \
          each(cuIpcCloseMemHandle) each(cuIpcGetMemHandle) each(cuIpcOpenMemHandle) each(cuLaunchKernel)            \
              each(cuMemAlloc) each(cuMemFree) each(cuMemHostAlloc) each(cuMemHostRegister) each(cuMemcpyAsync)      \
                  each(cuModuleGetFunction) each(cuModuleLoadData) each(cuPointerGetAttributes) each(cuStreamCreate) \
                      each(cuStreamQuery) each(cuStreamSynchronize)

namespace weft::cuda {

// Its text names the call and the error.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What the driver knows of an address that the host cannot, or had better not, touch.
struct Allocation {
  bool holds(CUdeviceptr first, std::size_t length) const {
    return first - start <= bytes && length <= bytes - (first - start);
  }

  CUcontext context = nullptr;  // null for memory from a pool
  int device = 0;
  unsigned long long id = 0;  // never used again by this process
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  bool can_be_shared = false;
};

struct Driver {
  explicit Driver(void* library);

  void check(CUresult result, const char* call) const {
    if (result != CUDA_SUCCESS) fail(result, call);
  }
  [[noreturn]] void fail(CUresult result, const char* call) const;

  // Nothing for the host's memory, pinned or not.
  std::optional<Allocation> allocation_at(const void* address) const;

#define WEFT_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WEFT_CUDA_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
  const char* missing = nullptr;  // a function that the driver is too old to have
};

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
inline std::byte* pointer_to(CUdeviceptr address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace weft::cuda

// Calls a function of the driver, and throws if it fails.
#define WEFT_CUDA(driver, name, ...) (driver).check((driver).name(__VA_ARGS__), #name)
