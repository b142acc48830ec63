// A Gpu that is one CUDA context.
#pragma once

#include <memory>
#include <unordered_map>

#include "devices/cuda/context.hpp"
#include "devices/cuda/sharing.hpp"
#include "mpi/core/process.hpp"
#include "mpi/gpu/work.hpp"

namespace weft::gpu {

class CudaLane;

class CudaGpu final : public Gpu {
 public:
  CudaGpu(Process& its_process, const cuda::Driver& driver, CUcontext handle, unsigned long long id);
  ~CudaGpu();

  void copy(const Buffer& from, std::size_t from_offset, const Buffer& to, std::size_t to_offset,
            std::size_t bytes) override;
  bool try_combine(Operator what, const Buffer& left, const Buffer& right, const Buffer& out) override;
  std::byte* allocate(std::size_t bytes) override { return context.allocate(bytes); }
  void free(std::byte* memory) noexcept override { context.free(memory); }
  GpuLane& lane(Peer& peer) override;

  // These only start their copies: to the host on the queue out, and the others on the queue in.
  void start_download(const Buffer& from, std::size_t offset, std::byte* to, std::size_t bytes);
  void start_upload(const std::byte* from, const Buffer& to, std::size_t offset, std::size_t bytes);
  void start_move(cuda::Queue queue, const Side& from, const Side& to, std::size_t bytes);

  Process& process;
  cuda::Context context;
  cuda::Imports imports{context};

 private:
  std::unordered_map<Peer*, std::unique_ptr<CudaLane>> lanes_;
};

}  // namespace weft::gpu
