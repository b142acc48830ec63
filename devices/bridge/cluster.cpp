#include "devices/bridge/cluster.hpp"

#include <algorithm>

#include "bootstrap/nodes.hpp"
#include "devices/bridge/two_devices.hpp"
#include "devices/shm/shm.hpp"
#include "devices/tcp/tcp.hpp"

namespace weft {
namespace {

// All ranks must have the same, even one that is alone on its node.
Traits joined(const Traits& memory, Traits network) {
  network.name = "shm+tcp";
  network.max_packet = std::min(network.max_packet, memory.max_packet);
  network.eager_limit = std::min(network.eager_limit, memory.eager_limit);
  network.node_latency = memory.latency;
  network.node_bandwidth = memory.bandwidth;
  network.most_shared = memory.most_shared;
  return network;
}

class ClusterDevice final : public TwoDevices<Device> {
 public:
  explicit ClusterDevice(Bootstrap& bootstrap)
      : TwoDevices(open_tcp_device(bootstrap), open_shm_device(bootstrap)),
        job_(bootstrap.job()),
        traits_(joined(near_->traits(), far_->traits())) {}

  const Traits& traits() const override { return traits_; }
  Link& connect(PeerId peer) override { return (is_here(job_, peer.rank) ? near_ : far_)->connect(peer); }

  bool poll(Sink& sink) override {
    const bool happened = near_->poll(sink);
    return far_->poll(sink) || happened;
  }

  // With no neighbour, a second thread would only make waking slower.
  void sleep() override { job_.ranks_here() == 1 ? far_->sleep() : TwoDevices::sleep(); }
  void interrupt() override { job_.ranks_here() == 1 ? far_->interrupt() : TwoDevices::interrupt(); }

 private:
  const Job& job_;
  const Traits traits_;
};

}  // namespace

std::unique_ptr<Device> open_cluster_device(Bootstrap& bootstrap) {
  if (bootstrap.job().nodes->has_one_rank_on_each()) return open_tcp_device(bootstrap);
  return std::make_unique<ClusterDevice>(bootstrap);
}

}  // namespace weft
