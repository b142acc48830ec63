// CUDA IPC: how one process on a node reads another's GPU memory. Opening a handle is slow, so the reader keeps it
// open.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>

#include "devices/cuda/context.hpp"

namespace weft::cuda {

// An allocation as another process gets to know it.
struct Export {
  CUipcMemHandle handle;
  std::uint64_t id;
  CUdeviceptr start;
  std::uint64_t bytes;
};

// Nothing for memory that the driver cannot share this way.
std::optional<Export> export_of(const Context& context, const Allocation& allocation);

class Imports {
 public:
  explicit Imports(Context& context) : context_(context) {}

  // Where the allocation lies in this process, or null if it cannot be opened. It stays open until the next call.
  std::byte* open(std::uint64_t owner, const Export& allocation);

 private:
  struct Opened {
    std::uint64_t owner;
    Export allocation;
    CUdeviceptr address;  // 0 if the driver refused
  };

  template <class Condition>
  void close_if(Condition condition);

  Context& context_;
  std::list<Opened> opened_;  // the most recently used first
};

}  // namespace weft::cuda
