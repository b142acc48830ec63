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
  // Laid out like `model`, for operations that compute on items in place. It lies where the model does, or on `gpu`.
  Scratch(Pool& pool, const Buffer& model) : Scratch(pool, model, model.gpu()) {}
  Scratch(Pool& pool, const Buffer& model, Gpu* gpu);

  static Scratch packed_copy(Pool& pool, const Buffer& from) {
    return filled(Scratch(pool, Buffer(nullptr, from.bytes(), from.gpu())), from);
  }
  static Scratch host_copy(Pool& pool, const Buffer& from) { return filled(Scratch(pool, from, nullptr), from); }

  const Buffer& buffer() const { return buffer_; }

 private:
  struct Free {
    void operator()(void* memory) const {
      gpu != nullptr ? gpu->free(static_cast<std::byte*>(memory)) : Pool::free(memory);
    }

    Gpu* gpu;
  };

  static Scratch filled(Scratch scratch, const Buffer& from) {
    copy(from, scratch.buffer());
    return scratch;
  }

  std::unique_ptr<void, Free> memory_;
  Buffer buffer_;
};

}  // namespace weft
