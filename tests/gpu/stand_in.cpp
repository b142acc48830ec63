// Stands in for the CUDA driver where there is no GPU. Its device memory faults when the host touches it, and its
// streams put off all work until something waits for it, so a missing wait gives wrong data.
#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "mpi/gpu/work.hpp"
#include "tests/gpu/guarded_memory.hpp"

using weft::test::GuardedMemory;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
struct CUstream_st {
  struct Work {
    std::size_t after;  // this much of the default stream's
    std::vector<CUdeviceptr> touched;
    std::function<void()> run;
  };

  std::deque<Work> queued;
  std::size_t done = 0;
};

struct CUevent_st {
  CUstream stream = nullptr;
  std::size_t after = 0;
};

struct CUctx_st {};

namespace {

enum class Kind : std::uint8_t { device, managed, pool, imported };

struct Allocation {
  std::unique_ptr<GuardedMemory> memory;
  unsigned long long id;
  Kind kind;
};

std::recursive_mutex mutex;
std::map<CUdeviceptr, Allocation> allocations;
unsigned long long allocations_made = 0;
CUctx_st context;
thread_local int contexts_pushed = 0;
CUstream_st default_stream;
std::deque<CUstream_st> streams;
std::deque<CUevent_st> events;
std::deque<std::vector<std::byte>> pinned;
CUresult failure = CUDA_SUCCESS;
int handles_opened = 0;

void* pointer_to(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

const Allocation* allocation_at(CUdeviceptr address) {
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  --found;
  return address - found->first < found->second.memory->name.bytes ? &found->second : nullptr;
}

CUstream_st& stream_of(CUstream handle) {
  return handle == nullptr || handle == CU_STREAM_LEGACY ? default_stream : *handle;
}
std::size_t length_of(const CUstream_st& stream) { return stream.done + stream.queued.size(); }

void run_until(CUstream_st& stream, std::size_t length) {
  for (; stream.done < length; ++stream.done, stream.queued.pop_front()) {
    const CUstream_st::Work& work = stream.queued.front();
    if (&stream != &default_stream) run_until(default_stream, work.after);
    const auto set_open = [&](bool is_open) {
      for (const CUdeviceptr address : work.touched) {
        if (const Allocation* allocation = allocation_at(address)) allocation->memory->set_open(is_open);
      }
    };
    set_open(true);
    work.run();
    set_open(false);
  }
}

template <class Body>
CUresult call(Body body) {
  const std::scoped_lock guard(mutex);
  if (contexts_pushed == 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (failure == CUDA_SUCCESS) body();
  return failure;
}

CUresult enqueue(CUstream stream, std::vector<CUdeviceptr> touched, std::function<void()> run) {
  return call(
      [&] { stream_of(stream).queued.push_back({length_of(default_stream), std::move(touched), std::move(run)}); });
}

CUresult add(CUdeviceptr* address, std::unique_ptr<GuardedMemory> memory, Kind kind) {
  return call([&] {
    *address = reinterpret_cast<CUdeviceptr>(memory->start);
    allocations[*address] = {std::move(memory), ++allocations_made, kind};
  });
}

CUresult allocate(CUdeviceptr* address, std::size_t bytes, Kind kind) {
  const std::scoped_lock guard(mutex);
  return add(address, std::make_unique<GuardedMemory>(bytes, allocations_made), kind);
}

template <class Work>
CUresult launch(CUstream stream, const Work& work, std::size_t items, std::vector<CUdeviceptr> touched) {
  return enqueue(stream, std::move(touched), [=] {
    for (std::size_t item = 0; item < items; ++item) weft::gpu::perform(work, item);
  });
}

template <class Place, class T>
CUresult answer(Place* place, T value) {
  std::memcpy(static_cast<void*>(place), static_cast<void*>(&value), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" {

__attribute__((visibility("default"))) void stand_in_fail(CUresult result) { failure = result; }
__attribute__((visibility("default"))) int stand_in_handles_opened() { return handles_opened; }

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice) { return answer(handle, &context); }
CUresult cuCtxGetId(CUcontext, unsigned long long* id) { return answer(id, 1ULL); }
CUresult cuCtxPushCurrent(CUcontext) { return answer(&contexts_pushed, contexts_pushed + 1); }
CUresult cuCtxPopCurrent(CUcontext*) { return answer(&contexts_pushed, contexts_pushed - 1); }
CUresult cuGetErrorName(CUresult error, const char** name) {
  return error == CUDA_ERROR_ILLEGAL_ADDRESS ? answer(name, "CUDA_ERROR_ILLEGAL_ADDRESS") : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "a stand-in's failure"); }

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) { return allocate(address, bytes, Kind::device); }
CUresult cuMemAllocManaged(CUdeviceptr* address, std::size_t bytes, unsigned) {
  return allocate(address, bytes, Kind::managed);
}
CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t bytes, CUstream) {
  return allocate(address, bytes, Kind::pool);
}
CUresult cuMemFree(CUdeviceptr address) {
  return call([&] {
    run_until(default_stream, length_of(default_stream));
    allocations.erase(address);
  });
}
CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned) {
  return call([&] { *address = pinned.emplace_back(bytes).data(); });
}
CUresult cuMemFreeHost(void* address) {
  return call([&] {
    *std::ranges::find(pinned, address, [](auto& block) -> void* { return block.data(); }) = std::vector<std::byte>();
  });
}
CUresult cuMemHostRegister(void*, std::size_t, unsigned) {
  return call([] {});
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** places, CUdeviceptr address) {
  const std::scoped_lock guard(mutex);
  const Allocation* const found = allocation_at(address);
  for (unsigned index = 0; found != nullptr && index < count; ++index) {
    void* const place = places[index];
    switch (attributes[index]) {
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: answer(place, CU_MEMORYTYPE_DEVICE); break;
      case CU_POINTER_ATTRIBUTE_IS_MANAGED: answer(place, found->kind == Kind::managed); break;
      case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: answer(place, found->kind == Kind::device); break;
      case CU_POINTER_ATTRIBUTE_CONTEXT: answer(place, found->kind == Kind::pool ? nullptr : &context); break;
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: answer(place, 0); break;
      case CU_POINTER_ATTRIBUTE_BUFFER_ID: answer(place, found->id); break;
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: answer(place, found->memory->start); break;
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE: answer(place, found->memory->name.bytes); break;
      default: return CUDA_ERROR_INVALID_VALUE;
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return call([&] { answer(handle, allocations.at(address).memory->name); });
}
CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned) {
  GuardedMemory::Name name{};
  std::memcpy(&name, &handle, sizeof name);
  ++handles_opened;
  return add(address, std::make_unique<GuardedMemory>(name), Kind::imported);
}
CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return call([&] { allocations.erase(address); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return call([&] { *stream = &streams.emplace_back(); });
}
CUresult cuStreamSynchronize(CUstream stream) {
  return call([&] { run_until(stream_of(stream), length_of(stream_of(stream))); });
}
CUresult cuStreamQuery(CUstream stream) {
  bool is_busy = false;
  const CUresult result = call([&] { is_busy = !stream_of(stream).queued.empty(); });
  return is_busy ? CUDA_ERROR_NOT_READY : result;
}
CUresult cuEventCreate(CUevent* event, unsigned) {
  return call([&] { *event = &events.emplace_back(); });
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  const std::scoped_lock guard(mutex);
  *event = {stream, length_of(*stream) + 1};
  return enqueue(stream, {}, [] {});
}
CUresult cuEventSynchronize(CUevent event) {
  return call([&] { run_until(*event->stream, event->after); });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return enqueue(stream, {to, from}, [=] { std::memcpy(pointer_to(to), pointer_to(from), bytes); });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
  return enqueue(stream, {to}, [=] { std::memset(pointer_to(to), value, bytes); });
}

// It has no use for the image: it runs the same source on the host.
CUresult cuModuleLoadData(CUmodule* module, const void* image) { return answer(module, image); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) { return answer(function, name); }
CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream stream, void** arguments, void**) {
  using namespace weft::gpu;
  const std::size_t items = *static_cast<std::size_t*>(arguments[1]);
  if (std::string_view(reinterpret_cast<const char*>(function)) == combine_kernel) {
    const auto& work = *static_cast<Combine*>(arguments[0]);
    return launch(stream, work, items, {work.left, work.right, work.out});
  }
  const auto& work = *static_cast<Move*>(arguments[0]);
  std::vector<CUdeviceptr> touched;
  for (const Side& side : {work.from, work.to}) {
    touched.insert(touched.end(), {side.base, reinterpret_cast<CUdeviceptr>(side.program)});
  }
  return launch(stream, work, items, touched);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter)
