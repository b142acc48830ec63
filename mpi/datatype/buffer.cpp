#include "mpi/datatype/buffer.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "mpi/datatype/cursor.hpp"

namespace weft {
namespace {

template <Direction Way>
void move_packed(const Datatype& type, std::byte* base, std::size_t offset, std::byte* packed, std::size_t bytes) {
  Cursor<Way>(packed).move(offset + bytes <= type.size ? type.layout : type.items, base, offset, bytes);
}

Buffer on_gpu(Gpu* gpu, Datatype* type, std::byte* base, std::size_t count) {
  return type != nullptr ? Buffer(base, count, *type, gpu) : Buffer(base, count, gpu);
}

void copy_through(std::span<std::byte> packed, const Buffer& from, std::size_t from_offset, const Buffer& to,
                  std::size_t to_offset, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += packed.size()) {
    const std::size_t piece = std::min(packed.size(), bytes - done);
    from.pack(from_offset + done, packed.data(), piece);
    to.unpack(to_offset + done, packed.data(), piece);
  }
}

}  // namespace

void Buffer::pack_slowly(Gpu* gpu, Datatype* type, std::byte* base, std::size_t count, std::size_t offset,
                         std::byte* to, std::size_t bytes) {
  if (bytes == 0) return;
  if (gpu != nullptr) return gpu->copy(on_gpu(gpu, type, base, count), offset, {to, bytes}, 0, bytes);
  move_packed<Direction::pack>(*type, base, offset, to, bytes);
}

void Buffer::unpack_slowly(Gpu* gpu, Datatype* type, std::byte* base, std::size_t count, std::size_t offset,
                           const std::byte* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (gpu != nullptr) return gpu->copy({from, bytes}, 0, on_gpu(gpu, type, base, count), offset, bytes);
  move_packed<Direction::unpack>(*type, base, offset, const_cast<std::byte*>(from), bytes);
}

void copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset, std::size_t bytes) {
  if (from.is_contiguous()) return to.unpack(to_offset, from.start() + from_offset, bytes);
  if (to.is_contiguous()) return from.pack(from_offset, to.start() + to_offset, bytes);
  if (from.gpu() == nullptr && to.gpu() == nullptr) {
    std::array<std::byte, 8192> packed;
    copy_through(packed, from, from_offset, to, to_offset, bytes);
  } else if (from.gpu() != to.gpu()) {
    std::vector<std::byte> packed(std::min(bytes, std::size_t{1} << 20));
    copy_through(packed, from, from_offset, to, to_offset, bytes);
  } else if (bytes > 0) {
    to.gpu()->copy(from, from_offset, to, to_offset, bytes);
  }
}

void copy(const Buffer& from, const Buffer& to) {
  if (from.base() == to.base() && from.type() == to.type()) return;
  copy(from, 0, to, 0, std::min(from.bytes(), to.bytes()));
}

}  // namespace weft
