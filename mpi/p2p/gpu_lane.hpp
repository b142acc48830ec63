// How long messages move between one GPU and one peer. They take the first of these ways that is open:
//
// 1. The offer lends the sender's memory, and the receiver's GPU copies out of it.
// 2. The sender's GPU fills blocks in memory that both ranks map, and the receiver's GPU empties them.
// 3. Packets, which each end gathers in pinned blocks.
//
// A peer's messages stream one after another, so a lane has one under way in each direction.
#pragma once

#include <cstddef>

#include "mpi/p2p/transfer.hpp"

namespace weft {

class GpuLane {
 public:
  // Returns false if the buffer cannot be lent.
  virtual bool lend(const Buffer& buffer, Loan& loan) = 0;
  virtual bool try_fetch(const std::byte* loan, const Buffer& to, std::size_t bytes) = 0;

  // Sends what is wanted of a message, as far as there is room. Returns whether all of it is out.
  virtual bool try_supply(Send& send) = 0;
  // Each takes the next bytes of a receive.
  virtual void take_packet(const Receive& receive, const std::byte* body, std::size_t bytes) = 0;
  virtual void take_block(const Receive& receive, const Header& header, const std::byte* body) = 0;

 protected:
  ~GpuLane() = default;
};

}  // namespace weft
