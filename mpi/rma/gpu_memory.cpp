#include "mpi/rma/gpu_memory.hpp"

#include <algorithm>

#include "mpi/datatype/builder.hpp"
#include "mpi/gpu/locate.hpp"

namespace weft::rma {
namespace {

const std::byte* start_of(const Window& window, const Segment& segment) {
  return displaced(window.base, static_cast<std::ptrdiff_t>(segment.offset));
}

// In a dynamic window, some segments may be on the host.
class GpuMemory final : public Memory {
 public:
  explicit GpuMemory(Window& window) : window_(window) {}

  void read(const Piece& piece, std::byte* to) const override {
    for_each_segment(piece, [&](const Buffer& there, std::size_t skip) { there.pack(0, to + skip, there.bytes()); });
  }
  void write(const Piece& piece, const std::byte* from) const override {
    for_each_segment(piece,
                     [&](const Buffer& there, std::size_t skip) { there.unpack(0, from + skip, there.bytes()); });
  }

 private:
  template <class Visit>
  void for_each_segment(const Piece& piece, Visit visit) const {
    const Ref<Datatype> byte = make_predefined(MPI_BYTE);
    std::size_t skip = 0;
    for (const Segment& segment : piece.segments) {
      const auto stride = static_cast<std::int64_t>(segment.stride);
      const Ref<Datatype> runs = TypeBuilder().add(*byte, segment.bytes, 0, segment.count, stride).finish();
      runs->commit();
      const std::byte* const first = start_of(window_, segment);
      visit(Buffer(first, 1, *runs, gpu_of(window_.process, first, 1)), skip);
      skip += runs->size;
    }
  }

  Window& window_;
};

}  // namespace

void perform_at_home(Window& window, const Verb& verb, const Piece& piece, const std::byte* source, std::byte* result) {
  Pool& pool = window.process.pool;
  const auto is_on_gpu = [&](const Segment& segment) {
    return gpu_of(window.process, start_of(window, segment), 1) != nullptr;
  };
  if (!window.is_on_node &&
      std::ranges::any_of(piece.segments.first(window.is_dynamic() ? piece.segments.size() : 1), is_on_gpu)) {
    perform(verb, GpuMemory(window), piece, source, result, pool);
  } else {
    perform(verb, MappedMemory(window.base), piece, source, result, pool);
  }
}

}  // namespace weft::rma
