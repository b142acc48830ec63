// The ADI's remote access, on a simulated adapter.
#pragma once

#include <cstdint>

#include "devices/remote_access.hpp"
#include "sim/endpoint.hpp"

namespace weft {

class SimRemoteAccess final : public RemoteAccess {
 public:
  SimRemoteAccess(sim::Endpoint& endpoint, std::uint32_t job) : endpoint_(endpoint), job_(job) {}

  Limits limits() const override;
  bool reaches(PeerId peer) override { return peer.job == job_; }
  std::optional<RemoteKey> register_memory(Region region, Rights rights) override;
  void release(RemoteKey key) override { endpoint_.hide(key.token); }

  Result put(PeerId peer, std::span<const Region> from, RemoteKey to, Completion& completion) override;
  Result get(PeerId peer, std::span<const Region> to, RemoteKey from, Completion& completion) override;
  Result fetch_and_add(PeerId peer, RemoteKey word, std::uint64_t addend, std::uint64_t& before,
                       Completion& completion) override;
  Result compare_and_swap(PeerId peer, RemoteKey word, std::uint64_t expected, std::uint64_t desired,
                          std::uint64_t& before, Completion& completion) override;
  Result flush(PeerId peer, Completion& completion) override;

  void broadcast(NodeRun ranks, const Header& header, Region body, Completion& completion);

  // Calls the completions that are due. Returns whether there were any, or a peer has written to this rank.
  bool report();

 private:
  Result start(sim::Adapter::Operation operation, PeerId peer, std::span<const Region> memory, RemoteKey key,
               Completion& completion);

  sim::Endpoint& endpoint_;
  std::uint32_t job_;
};

}  // namespace weft
