// CUDA as the tests and the benchmark use it: loaded on first use, well after MPI_Init, as the CUDA runtime does it.
// WEFT_TEST_CUDA_DRIVER names another driver than the system's.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#define WEFT_TEST_QUOTE(name) #name
#define CU(name, ...) \
  weft::test::check(weft::test::driver_function<decltype(name)>(WEFT_TEST_QUOTE(name))(__VA_ARGS__), #name)

namespace weft::test {

template <class Function>
Function* driver_function(const char* name) {
  static const char* const chosen = std::getenv("WEFT_TEST_CUDA_DRIVER");
#ifdef _WIN32
  static HMODULE driver = LoadLibraryA(chosen != nullptr ? chosen : "nvcuda.dll");
  void* const function = reinterpret_cast<void*>(GetProcAddress(driver, name));
#else
  static void* const driver = dlopen(chosen != nullptr ? chosen : "libcuda.so.1", RTLD_NOW);
  void* const function = dlsym(driver, name);
#endif
  if (driver == nullptr) throw std::runtime_error("there is no CUDA driver");
  return reinterpret_cast<Function*>(function);
}

inline void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) throw std::runtime_error(call + (" failed with " + std::to_string(result)));
}

inline void start_cuda() {
  [[maybe_unused]] static const bool is_started = [] {
    CUcontext context = nullptr;
    CU(cuInit, 0);
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxPushCurrent, context);
    return true;
  }();
}

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

inline void copy_now(void* to, const void* from, std::size_t bytes) {
  CU(cuMemcpyAsync, address_of(to), address_of(from), bytes, nullptr);
  CU(cuStreamSynchronize, nullptr);
}

enum class Place : std::uint8_t { host, pinned, device, managed, pool };

template <class T>
class Array {
 public:
  Array(Place place, const std::vector<T>& values) : place_(place), count_(values.size()) {
    start_cuda();
    const std::size_t bytes = count_ * sizeof(T) + 1;
    CUdeviceptr address = 0;
    void* pinned = nullptr;
    if (place == Place::host) on_host_.resize(count_ + 1);
    if (place == Place::pinned) CU(cuMemHostAlloc, &pinned, bytes, 0);
    if (place == Place::device) CU(cuMemAlloc, &address, bytes);
    if (place == Place::managed) CU(cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL);
    if (place == Place::pool) CU(cuMemAllocAsync, &address, bytes, nullptr);
    data_ = place == Place::host     ? on_host_.data()
            : place == Place::pinned ? static_cast<T*>(pinned)
                                     : reinterpret_cast<T*>(address);
    if (count_ > 0) copy_now(data_, values.data(), count_ * sizeof(T));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() noexcept(false) {
    if (place_ == Place::pinned) CU(cuMemFreeHost, data_);
    if (place_ > Place::pinned) CU(cuMemFree, address_of(data_));
  }

  T* data() const { return data_; }
  int count() const { return static_cast<int>(count_); }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    if (count_ > 0) copy_now(values.data(), data_, count_ * sizeof(T));
    return values;
  }

 private:
  Place place_;
  std::size_t count_;
  std::vector<T> on_host_;
  T* data_ = nullptr;
};

}  // namespace weft::test
