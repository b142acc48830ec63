#include "mpi/datatype/buffer.hpp"

#include <algorithm>
#include <array>

namespace weft {
namespace {

// Calls `visit(address, bytes)` for each run of the packed range, in order.
template <class Visit>
void for_each_run(const Datatype& type, std::byte* base, std::size_t offset, std::size_t bytes, Visit visit) {
  if (bytes == 0) return;
  std::size_t skip = offset % type.size;
  for (auto item = static_cast<std::ptrdiff_t>(offset / type.size); bytes > 0; ++item) {
    for (const Datatype::Run& run : type.runs) {
      const std::size_t skipped = std::min(skip, run.bytes);
      const std::size_t taken = std::min(run.bytes - skipped, bytes);
      visit(displaced(base, item * type.extent + run.offset) + skipped, taken);
      skip -= skipped;
      bytes -= taken;
    }
  }
}

}  // namespace

void Buffer::pack_scattered(const Datatype& type, std::byte* base, std::size_t offset, std::byte* to,
                            std::size_t bytes) {
  for_each_run(type, base, offset, bytes, [&](const std::byte* run, std::size_t length) {
    copy_bytes(to, run, length);
    to += length;
  });
}

void Buffer::unpack_scattered(const Datatype& type, std::byte* base, std::size_t offset, const std::byte* from,
                              std::size_t bytes) {
  for_each_run(type, base, offset, bytes, [&](std::byte* run, std::size_t length) {
    copy_bytes(run, from, length);
    from += length;
  });
}

void copy(const Buffer& from, const Buffer& to) {
  if (from.base() == to.base() && from.type() == to.type()) return;
  const std::size_t bytes = std::min(from.bytes(), to.bytes());
  if (from.is_contiguous()) return to.unpack(0, from.start(), bytes);
  if (to.is_contiguous()) return from.pack(0, to.start(), bytes);
  std::array<std::byte, 8192> packed;
  for (std::size_t done = 0; done < bytes; done += packed.size()) {
    const std::size_t piece = std::min(packed.size(), bytes - done);
    from.pack(done, packed.data(), piece);
    to.unpack(done, packed.data(), piece);
  }
}

}  // namespace weft
