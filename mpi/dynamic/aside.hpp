// Waits for something outside the devices, such as a port or the program's own socket, while messages keep moving.
#pragma once

#include <atomic>
#include <exception>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include "mpi/core/process.hpp"

namespace weft {

// Gives what `work` returns, and reports what it throws as `error_class`.
template <class Work>
auto failing_as(int error_class, Work work) {
  try {
    return work();
  } catch (const std::exception& fault) {
    fail(error_class, fault.what());
  }
}

// The same, with `work` blocking in a thread of its own. It must own all that it uses.
template <class Work>
auto run_aside(Process& process, int error_class, Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  const auto is_done = std::make_shared<std::atomic<bool>>(false);
  std::thread thread([task = std::move(task), is_done, &device = *process.device]() mutable {
    task();
    *is_done = true;
    device.interrupt();
  });
  try {
    process.progress().wait_until([&] { return is_done->load(); }, [] { return Awaited{.is_outside = true}; });
  } catch (...) {
    thread.detach();  // the job is ending
    throw;
  }
  thread.join();
  return failing_as(error_class, [&] { return result.get(); });
}

}  // namespace weft
