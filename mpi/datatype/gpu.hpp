// What the rest of the library asks of the GPU that a Buffer lies on. Each call is over when it returns.
#pragma once

#include <cstddef>

#include "mpi/datatype/element.hpp"

namespace weft {

class Buffer;
class GpuLane;
struct Peer;

class Gpu {
 public:
  // One buffer is on this GPU. The other is too, or is contiguous in the host's memory.
  virtual void copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset,
                    std::size_t bytes) = 0;
  // The buffers may be anywhere. Returns false for an element that the GPU has no arithmetic for.
  virtual bool try_combine(Operator what, const Buffer& left, const Buffer& right, const Buffer& out) = 0;

  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void free(std::byte* memory) noexcept = 0;

  virtual GpuLane& lane(Peer& peer) = 0;

 protected:
  ~Gpu() = default;
};

}  // namespace weft
