// Some items of a datatype in memory, and the copies between them and the packed bytes that a message carries.
#pragma once

#include <cstddef>
#include <cstdint>

#include "devices/adi.hpp"
#include "mpi/datatype/datatype.hpp"
#include "mpi/datatype/gpu.hpp"
#include "platform/compiler.hpp"
#include "platform/copy.hpp"

namespace weft {

// A base may be MPI_BOTTOM, which is null, and so is no subject for pointer arithmetic.
WEFT_INLINE std::byte* displaced(const void* base, std::ptrdiff_t bytes) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base) + bytes);
}

// A view: it owns neither the memory nor the datatype.
class Buffer {
 public:
  Buffer() = default;
  WEFT_INLINE Buffer(const void* base, std::size_t count, Datatype& type, Gpu* gpu = nullptr)
      : base_(displaced(base, 0)),
        start_(displaced(base, type.true_lb)),
        count_(count),
        bytes_(count * type.size),
        type_(&type),
        gpu_(gpu),
        is_contiguous_(count <= type.contiguous_items && gpu == nullptr) {}

  // Plain bytes, which need no datatype.
  Buffer(const void* data, std::size_t bytes, Gpu* gpu = nullptr)
      : base_(displaced(data, 0)),
        start_(base_),
        count_(bytes),
        bytes_(bytes),
        gpu_(gpu),
        is_contiguous_(gpu == nullptr) {}
  template <class T>
  static Buffer of(T& object) {
    return {&object, sizeof object};
  }

  // Stands for MPI_IN_PLACE.
  static Buffer in_place() {
    Buffer buffer;
    buffer.is_in_place_ = true;
    return buffer;
  }
  bool is_in_place() const { return is_in_place_; }

  std::byte* base() const { return base_; }
  std::size_t count() const { return count_; }
  std::size_t bytes() const { return bytes_; }  // when packed
  Datatype* type() const { return type_; }      // null for plain bytes
  Gpu* gpu() const { return gpu_; }             // null for the host's memory

  // `count` items from item `first` on, which may lie outside this view.
  Buffer items(std::ptrdiff_t first, std::size_t count) const {
    if (type_ == nullptr) return {displaced(base_, first), count, gpu_};
    return {displaced(base_, first * type_->extent), count, *type_, gpu_};
  }

  // Whether it is one run of bytes, from start() on.
  bool is_dense() const { return type_ == nullptr || count_ <= type_->contiguous_items; }
  // Whether the host can also load and store those. All else, on a GPU too, is reached through pack() and unpack().
  bool is_contiguous() const { return is_contiguous_; }
  std::byte* start() const { return start_; }
  Region region(std::size_t offset, std::size_t bytes) const { return {start_ + offset, bytes}; }

  // Copy `bytes` of the packed form, from its byte `offset` on, out of and into this buffer.
  WEFT_INLINE void pack(std::size_t offset, std::byte* to, std::size_t bytes) const {
    if (is_contiguous_) [[likely]] {
      copy_bytes(to, start_ + offset, bytes);
    } else {
      pack_slowly(gpu_, type_, base_, count_, offset, to, bytes);
    }
  }
  WEFT_INLINE void unpack(std::size_t offset, const std::byte* from, std::size_t bytes) const {
    if (is_contiguous_) [[likely]] {
      copy_bytes(start_ + offset, from, bytes);
    } else {
      unpack_slowly(gpu_, type_, base_, count_, offset, from, bytes);
    }
  }

 private:
  // They take the fields one by one, so that their callers can keep a Buffer in registers.
  static void pack_slowly(Gpu* gpu, Datatype* type, std::byte* base, std::size_t count, std::size_t offset,
                          std::byte* to, std::size_t bytes);
  static void unpack_slowly(Gpu* gpu, Datatype* type, std::byte* base, std::size_t count, std::size_t offset,
                            const std::byte* from, std::size_t bytes);

  std::byte* base_ = nullptr;
  std::byte* start_ = nullptr;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  Datatype* type_ = nullptr;
  Gpu* gpu_ = nullptr;
  bool is_contiguous_ = true;
  bool is_in_place_ = false;
};

// Copies as a message would, but no more than both buffers hold.
void copy(const Buffer& from, const Buffer& to);
// The same for a part of each packed form.
void copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset, std::size_t bytes);

}  // namespace weft
