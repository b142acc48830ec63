#include "devices/cuda/context.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "platform/round_up.hpp"

namespace weft::cuda {
namespace {

constexpr std::size_t most_spare_bytes = std::size_t{256} << 20;
constexpr std::size_t least_step = std::size_t{64} << 10;
constexpr std::size_t threads_in_a_block = 256;
constexpr std::size_t most_blocks = 4096;

}  // namespace

Context::Current::Current(const Context& context) : driver_(context.driver) {
  WEFT_CUDA(driver_, cuCtxPushCurrent, context.handle_);
}

Context::Current::~Current() {
  CUcontext popped = nullptr;
  driver_.cuCtxPopCurrent(&popped);
}

Context::Context(const Driver& its_driver, CUcontext handle, unsigned long long id, const void* kernels)
    : driver(its_driver), handle_(handle), id_(id), kernels_(kernels) {
  const Current current(*this);
  for (CUstream& each : streams_) WEFT_CUDA(driver, cuStreamCreate, &each, CU_STREAM_DEFAULT);
  joined_ = make_event();
}

bool Context::is_alive() const {
  unsigned long long id = 0;
  return driver.cuCtxGetId(handle_, &id) == CUDA_SUCCESS && id == id_;
}

bool Context::check_default_stream() const {
  const Current current(*this);
  const CUresult state = driver.cuStreamQuery(CU_STREAM_LEGACY);
  if (state != CUDA_ERROR_NOT_READY) driver.check(state, "earlier work");
  return state == CUDA_ERROR_NOT_READY;
}

void Context::await_default_stream() {
  if (!check_default_stream()) return;
  record(Queue::out, joined_);
  await(joined_);
}

void Context::copy(Queue queue, void* to, const void* from, std::size_t bytes) {
  const Current current(*this);
  WEFT_CUDA(driver, cuMemcpyAsync, address_of(to), address_of(from), bytes, stream(queue));
}

void Context::launch(Queue queue, const char* kernel, void* argument, std::size_t items) {
  const Current current(*this);
  if (module_ == nullptr) WEFT_CUDA(driver, cuModuleLoadData, &module_, kernels_);
  CUfunction& function = functions_[kernel];
  if (function == nullptr) WEFT_CUDA(driver, cuModuleGetFunction, &function, module_, kernel);
  const auto blocks = static_cast<unsigned>(std::min(most_blocks, (items - 1) / threads_in_a_block + 1));
  void* arguments[] = {argument, &items};
  WEFT_CUDA(driver, cuLaunchKernel, function, blocks, 1, 1, threads_in_a_block, 1, 1, 0, stream(queue), arguments,
            nullptr);
}

void Context::finish(Queue queue) {
  const Current current(*this);
  WEFT_CUDA(driver, cuStreamSynchronize, stream(queue));
}

CUevent Context::make_event() {
  const Current current(*this);
  CUevent event = nullptr;
  WEFT_CUDA(driver, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  return event;
}

void Context::record(Queue queue, CUevent event) {
  const Current current(*this);
  WEFT_CUDA(driver, cuEventRecord, event, stream(queue));
}

void Context::await(CUevent event) {
  const Current current(*this);
  WEFT_CUDA(driver, cuEventSynchronize, event);
}

std::byte* Context::allocate(std::size_t bytes) {
  // Sizes come in steps of an eighth or more, so that a buffer serves again.
  bytes = round_up(std::max<std::size_t>(bytes, 1), std::max<std::size_t>(std::bit_floor(bytes) / 8, 512));
  if (const auto kept = spare_.extract(bytes)) {
    spare_bytes_ -= bytes;
    return kept.mapped();
  }
  const Current current(*this);
  CUdeviceptr address = 0;
  WEFT_CUDA(driver, cuMemAlloc, &address, bytes);
  sizes_[pointer_to(address)] = bytes;
  return pointer_to(address);
}

void Context::free(std::byte* memory) noexcept {
  spare_bytes_ += spare_.emplace(sizes_[memory], memory)->first;
  if (spare_bytes_ <= most_spare_bytes || !is_alive() || driver.cuCtxPushCurrent(handle_) != CUDA_SUCCESS) return;
  while (spare_bytes_ > most_spare_bytes) {
    const auto largest = spare_.extract(std::prev(spare_.end()));
    spare_bytes_ -= largest.key();
    sizes_.erase(largest.mapped());
    driver.cuMemFree(address_of(largest.mapped()));
  }
  CUcontext popped = nullptr;
  driver.cuCtxPopCurrent(&popped);
}

std::byte* Context::stage(Queue queue) {
  std::byte*& memory = stages_[static_cast<std::size_t>(queue)];
  if (memory == nullptr) memory = allocate(block_bytes);
  return memory;
}

std::byte* Context::take_pinned() {
  void* block = nullptr;
  if (pinned_.empty()) {
    const Current current(*this);
    WEFT_CUDA(driver, cuMemHostAlloc, &block, block_bytes, 0);
  } else {
    block = pinned_.back();
    pinned_.pop_back();
  }
  return static_cast<std::byte*>(block);
}

void Context::pin(std::byte* memory, std::size_t bytes) {
  if (!registered_.insert(memory).second) return;
  const Current current(*this);
  driver.cuMemHostRegister(memory, bytes, CU_MEMHOSTREGISTER_PORTABLE);
}

double Context::seconds_to_copy(std::size_t bytes) {
  using Clock = std::chrono::steady_clock;
  std::byte* const pinned = spare_pinned();
  Clock::duration least = Clock::duration::max();
  for (int turn = 0; turn < 5; ++turn) {
    const Clock::time_point start = Clock::now();
    copy(Queue::out, pinned, stage(Queue::out), bytes);
    finish(Queue::out);
    least = std::min(least, Clock::now() - start);
  }
  return std::chrono::duration<double>(least).count();
}

// With n bytes in steps of b, a copy's fixed cost is paid n / b times, and the pipeline takes two steps to fill.
std::size_t Context::step_for(std::size_t total) {
  if (bytes_in_one_delay_ == 0) {
    const double delay = seconds_to_copy(1);
    bytes_in_one_delay_ = 1 + block_bytes * delay / std::max(seconds_to_copy(block_bytes) - delay, 1e-7);
  }
  const auto best = static_cast<std::size_t>(std::sqrt(static_cast<double>(total) * bytes_in_one_delay_ / 2));
  return std::clamp(std::bit_floor(best), least_step, block_bytes);
}

}  // namespace weft::cuda
