#include "mpi/gpu/cuda_gpu.hpp"

#include <algorithm>
#include <array>

#include "mpi/datatype/scratch.hpp"
#include "mpi/gpu/cuda_lane.hpp"
#include "mpi/gpu/program.hpp"

// The fat binary of kernels.cu.
extern "C" const unsigned long long weft_kernels[];

namespace weft::gpu {

using cuda::Queue;

CudaGpu::CudaGpu(Process& its_process, const cuda::Driver& driver, CUcontext handle, unsigned long long id)
    : process(its_process), context(driver, handle, id, weft_kernels) {}

CudaGpu::~CudaGpu() = default;

GpuLane& CudaGpu::lane(Peer& peer) {
  std::unique_ptr<CudaLane>& lane = lanes_[&peer];
  if (!lane) lane = std::make_unique<CudaLane>(*this, peer);
  return *lane;
}

void CudaGpu::start_move(Queue queue, const Side& from, const Side& to, std::size_t bytes) {
  if (from.is_run() && to.is_run()) {
    return context.copy(queue, cuda::pointer_to(to.address(0)), cuda::pointer_to(from.address(0)), bytes);
  }
  Move move{to, from, widest_item(from, to, bytes)};
  context.launch(queue, move_kernel, &move, bytes / move.width);
}

void CudaGpu::start_download(const Buffer& from, std::size_t offset, std::byte* to, std::size_t bytes) {
  if (from.is_dense()) return context.copy(Queue::out, to, from.start() + offset, bytes);
  std::byte* const stage = context.stage(Queue::out);
  for (std::size_t done = 0; done < bytes; done += cuda::block_bytes) {
    const std::size_t piece = std::min(cuda::block_bytes, bytes - done);
    start_move(Queue::out, side_of(context, from, offset + done, piece), run_at(stage), piece);
    context.copy(Queue::out, to + done, stage, piece);
  }
}

void CudaGpu::start_upload(const std::byte* from, const Buffer& to, std::size_t offset, std::size_t bytes) {
  if (to.is_dense()) return context.copy(Queue::in, to.start() + offset, from, bytes);
  std::byte* const stage = context.stage(Queue::in);
  for (std::size_t done = 0; done < bytes; done += cuda::block_bytes) {
    const std::size_t piece = std::min(cuda::block_bytes, bytes - done);
    context.copy(Queue::in, stage, from + done, piece);
    start_move(Queue::in, run_at(stage), side_of(context, to, offset + done, piece), piece);
  }
}

void CudaGpu::copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset,
                   std::size_t bytes) {
  // The driver would stage pageable memory too, but more slowly.
  std::byte* const pinned = bytes <= cuda::block_bytes ? context.spare_pinned() : nullptr;
  if (to.gpu() == nullptr) {
    start_download(from, from_offset, pinned != nullptr ? pinned : to.start() + to_offset, bytes);
    context.finish(Queue::out);
    if (pinned != nullptr) to.unpack(to_offset, pinned, bytes);
    return;
  }
  if (from.gpu() == nullptr) {
    if (pinned != nullptr) from.pack(from_offset, pinned, bytes);
    start_upload(pinned != nullptr ? pinned : from.start() + from_offset, to, to_offset, bytes);
  } else {
    start_move(Queue::in, side_of(context, from, from_offset, bytes), side_of(context, to, to_offset, bytes), bytes);
  }
  context.finish(Queue::in);
}

bool CudaGpu::try_combine(Operator what, const Buffer& left, const Buffer& right, const Buffer& out) {
  Datatype& element = *out.type()->element_type();
  if (!can_combine(element.element)) return false;
  const std::size_t count = out.bytes() / element.size;
  // An operand that is not an array of the element on this GPU is copied to one.
  std::array<Scratch, 3> copies;
  const auto array_for = [&](const Buffer& operand, Scratch& copied) {
    const bool is_array =
        operand.type() == &element || (operand.is_dense() && std::cmp_equal(element.size, element.extent));
    const Buffer itself(operand.start(), count, element, this);
    if (operand.gpu() == this && is_array && cuda::address_of(operand.start()) % element.alignment == 0) return itself;
    copied = Scratch(process.pool, itself);
    if (&copied != &copies.back()) weft::copy(operand, copied.buffer());
    return copied.buffer();
  };
  const Buffer result = array_for(out, copies[2]);
  Combine work{cuda::address_of(array_for(left, copies[0]).base()),
               cuda::address_of(array_for(right, copies[1]).base()), cuda::address_of(result.base()), what,
               element.element};
  context.launch(Queue::in, combine_kernel, &work, count);
  context.finish(Queue::in);
  if (result.base() != out.start()) weft::copy(result, out);
  return true;
}

}  // namespace weft::gpu
