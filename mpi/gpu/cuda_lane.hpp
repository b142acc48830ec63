// A GpuLane over CUDA. The copy out, the wire and the copy in overlap, a block at a time.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "mpi/gpu/cuda_gpu.hpp"
#include "mpi/p2p/gpu_lane.hpp"
#include "mpi/rma/heap.hpp"

namespace weft::gpu {

class CudaLane final : public GpuLane {
 public:
  CudaLane(CudaGpu& gpu, Peer& peer);

  bool lend(const Buffer& buffer, Loan& loan) override;
  bool try_fetch(const std::byte* loan, const Buffer& to, std::size_t bytes) override;
  bool try_supply(Send& send) override;
  void take_packet(const Receive& receive, const std::byte* body, std::size_t bytes) override;
  void take_block(const Receive& receive, const Header& header, const std::byte* body) override;

 private:
  static constexpr std::size_t depth = 4;

  // Blocks that are used in turn.
  struct Ring {
    std::array<std::byte*, depth> blocks{};
    std::array<CUevent, depth> copied{};
  };

  // The message that is going out. Its blocks are counted from 0.
  struct Outflow {
    std::size_t step = 0;  // 0 between messages
    std::size_t blocks_started = 0;
    std::size_t blocks_awaited = 0;
    bool is_shared = false;
  };

  // The message that is coming in, by packets.
  struct Inflow {
    std::size_t step = 0;
    std::size_t block = 0;
    std::size_t filled = 0;
  };

  void begin(const Send& send);
  void start_downloads(const Send& send);
  bool try_send_next(Send& send);
  void give_back(Ring& ring);
  bool is_self() const { return peer_.link.peer() == gpu_.process.self(); }

  CudaGpu& gpu_;
  cuda::Context& context_;
  Peer& peer_;
  const bool uses_ipc_;
  Ring out_ring_;
  Outflow out_;
  Ring in_ring_;
  Inflow in_;
  std::byte* shared_blocks_ = nullptr;
  std::size_t next_shared_ = 0;  // the block that the outflow starts in
  std::map<std::uint64_t, rma::Heap::View> peers_blocks_;
};

}  // namespace weft::gpu
