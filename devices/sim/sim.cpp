#include "devices/sim/sim.hpp"

#include <algorithm>
#include <bit>
#include <forward_list>

#include "devices/sim/remote_access.hpp"
#include "sim/endpoint.hpp"
#include "sim/fiber_host.hpp"

namespace weft {
namespace {

class SimLink final : public Link {
 public:
  SimLink(PeerId peer, sim::Endpoint& endpoint) : Link(peer), endpoint_(endpoint) {}

  std::byte* reserve(std::size_t bytes) override { return endpoint_.reserve(peer().rank, bytes); }
  void commit(const Header& header) override { endpoint_.commit(std::bit_cast<sim::Label>(header)); }

 private:
  sim::Endpoint& endpoint_;
};

sim::Time busy_time(const sim::Path& path, std::uint64_t bytes) {
  return std::max(path.send_overhead.at(bytes) + path.receive_overhead.at(bytes), path.gap.at(bytes));
}

double busy_share_of(const sim::Path& path) {
  const sim::Time busy = busy_time(path, 0);
  return busy < path.one_way(0) ? sim::to_seconds(busy) / sim::to_seconds(path.one_way(0)) : 1;
}

// What a long message reaches, which may be less than the link's rate.
double bandwidth_of(const sim::Network& network, const sim::Path& path) {
  const std::uint64_t size = network.packet_size;
  const bool is_fetched = network.remote_dma.present && &path == &network.between_nodes;
  return static_cast<double>(size) / sim::to_seconds(is_fetched ? path.wire_time(size) : path.pace(size));
}

std::uint64_t longest_eager_packet(const sim::Network& network) {
  return std::min(network.eager_limit, network.packet_size);
}

double latency_growth_of(const sim::Network& network) {
  const sim::Path& path = network.between_nodes;
  const std::uint64_t size = longest_eager_packet(network);
  const double explained = static_cast<double>(size) / bandwidth_of(network, path);
  return std::max(0.0, sim::to_seconds(path.one_way(size) - path.one_way(0)) - explained);
}

double busy_growth_of(const sim::Network& network) {
  const sim::Path& path = network.between_nodes;
  return std::max(0.0, sim::to_seconds(busy_time(path, longest_eager_packet(network)) - busy_time(path, 0)));
}

Traits traits_of(const sim::Model& model) {
  return {.name = "sim",
          .max_packet = model.network.packet_size,
          .eager_limit = model.network.eager_limit,
          .latency = sim::to_seconds(model.longest_path().one_way(0)),
          .bandwidth = bandwidth_of(model.network, model.longest_path()),
          .simulated = true,
          .busy_share = busy_share_of(model.longest_path()),
          .ranks_per_node = model.ranks_per_node,
          .node_latency = sim::to_seconds(model.network.within_node.one_way(0)),
          .node_bandwidth = bandwidth_of(model.network, model.network.within_node),
          .has_broadcast = model.network.broadcast.present,
          .latency_growth = latency_growth_of(model.network),
          .busy_growth = busy_growth_of(model.network),
          .adapter_gap = sim::to_seconds(model.network.adapter_gap),
          .is_bus = model.network.topology.shape == sim::Topology::Shape::bus};
}

class SimDevice final : public Device, private sim::Receiver {
 public:
  SimDevice(const Job& job, const SharedSpace& space)
      : job_id_(job.id),
        endpoint_(sim::open_host(space, job.rank, job.cores), job.rank),
        remote_access_(endpoint_, job.id),
        traits_(traits_of(endpoint_.model())) {}

  const Traits& traits() const override { return traits_; }
  Link& connect(PeerId peer) override {
    void*& link = endpoint_.attachment(peer.rank);
    if (link == nullptr) link = &links_.emplace_front(peer, endpoint_);
    return *static_cast<SimLink*>(link);
  }

  bool poll(Sink& sink) override {
    sink_ = &sink;
    const bool happened = endpoint_.poll(*this);
    return remote_access_.report() || happened;
  }

  RemoteAccess* remote_access() override {
    return endpoint_.model().network.remote_dma.present ? &remote_access_ : nullptr;
  }
  void broadcast(NodeRun ranks, const Header& header, Region body, Completion& completion) override {
    remote_access_.broadcast(ranks, header, body, completion);
  }

  void set_attendant(Attendant* attendant) override {
    if (attendant == nullptr) return endpoint_.set_attendant(nullptr);
    endpoint_.set_attendant([attendant] { attendant->attend(); });
  }
  void catch_up() override { endpoint_.return_from_program(); }

  void sleep() override {
    if (!endpoint_.sleep()) throw Deadlock("deadlock: no message is on its way");
  }
  void idle() override { endpoint_.idle(); }
  void close() override { endpoint_.close(); }
  void reopen() override { endpoint_.reopen(); }
  double now() override { return sim::to_seconds(endpoint_.now()); }
  std::string node_name() const override { return endpoint_.model().node_name(endpoint_.node()); }

 private:
  void receive(int source, const sim::Label& label, const std::byte* body) override {
    sink_->deliver(connect({job_id_, source}), std::bit_cast<Header>(label), body);
  }

  std::uint32_t job_id_;
  sim::Endpoint endpoint_;
  SimRemoteAccess remote_access_;
  Traits traits_;
  std::forward_list<SimLink> links_;
  Sink* sink_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_sim_device(Bootstrap& bootstrap) {
  return std::make_unique<SimDevice>(bootstrap.job(), bootstrap.node_memory());
}

}  // namespace weft
