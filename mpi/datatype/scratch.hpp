// Temporary memory that a Buffer describes.
#pragma once

#include <cstddef>
#include <memory>

#include "mpi/core/pool.hpp"
#include "mpi/datatype/buffer.hpp"

namespace weft {

class Scratch {
 public:
  Scratch() = default;
  // Plain bytes.
  Scratch(Pool& pool, std::size_t bytes) : memory_(pool.allocate(bytes)), buffer_(memory_.get(), bytes) {}
  // Laid out like `model`, for operations that compute on items in place.
  Scratch(Pool& pool, const Buffer& model);

  static Scratch packed_copy(Pool& pool, const Buffer& from) {
    Scratch scratch(pool, from.bytes());
    copy(from, scratch.buffer());
    return scratch;
  }

  const Buffer& buffer() const { return buffer_; }

 private:
  struct Free {
    void operator()(void* memory) const { Pool::free(memory); }
  };

  std::unique_ptr<void, Free> memory_;
  Buffer buffer_;
};

}  // namespace weft
