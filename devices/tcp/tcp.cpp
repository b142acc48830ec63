#include "devices/tcp/tcp.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <unordered_map>

#include "bootstrap/nodes.hpp"
#include "devices/tcp/link.hpp"
#include "devices/tcp/listener.hpp"

namespace weft {
namespace tcp {
namespace {

constexpr Traits loopback_traits{
    .name = "tcp", .max_packet = max_packet, .eager_limit = eager_limit, .latency = 8e-6, .bandwidth = 3e9};

// About those of 10 Gbit/s Ethernet.
constexpr Traits network_traits{
    .name = "tcp", .max_packet = max_packet, .eager_limit = eager_limit, .latency = 25e-6, .bandwidth = 1e9};

// Trying a socket finds its data one system call sooner than asking Asio which socket has any, so this many links
// stay active while they have nothing to do.
constexpr std::size_t max_waiting_links = 2;

// How long active links may keep Asio from reporting on the others and on new connections.
constexpr std::chrono::microseconds handler_interval{50};

class TcpDevice : public ListeningDevice {
 public:
  TcpDevice(PeerId self, const Secret& secret, Directory& directory, Reach reach)
      : hub_(self, secret, directory), reach_(std::move(reach)) {
    listen();
  }

  Address address() const override { return listener_->address(); }
  const Traits& traits() const override { return loopback_traits; }

  TcpLink& connect(PeerId peer) override { return links_.try_emplace(number_of(peer), hub_, peer).first->second; }

  bool poll(Sink& sink) override { return advance(&sink); }

  void sleep() override {
    rest_links(0);
    if (!interrupted_ && hub_.active.empty()) hub_.io.run_one_for(longest_sleep);
    interrupted_.exchange(false);
  }

  std::int64_t packets_out() const override {
    std::int64_t out = 0;
    for (const auto& [key, link] : links_) out += link.packets_out();
    return out;
  }

  // A poll may use the handler up, hence the flag.
  void interrupt() override {
    interrupted_ = true;
    asio::post(hub_.io, [] {});
  }

  // Each link lasts until its peer has read all of it, or is closing too.
  void close() override {
    hub_.is_closing = true;
    for (auto& [key, link] : links_) link.activate();
    while (std::ranges::any_of(links_, [](const auto& entry) { return entry.second.is_open(); })) {
      if (!advance(nullptr)) sleep();
    }
    listener_->close();
  }

  // Every connection has ended, so each link starts afresh.
  void reopen() override {
    hub_.io.poll();
    hub_.io.restart();
    hub_.active.clear();
    hub_.is_closing = false;
    for (auto& [key, link] : links_) {
      void* const owner = link.owner;
      const PeerId peer = link.peer();
      std::destroy_at(&link);
      std::construct_at(&link, hub_, peer)->owner = owner;
    }
    listen();
  }

  void send_to_all(const Header& last) override {
    for (auto& [key, link] : links_) {
      if (link.is_open()) link.send_last(last);
    }
  }

 private:
  void listen() {
    listener_ = std::make_unique<Listener>(hub_.io, hub_.credentials, reach_,
                                           [this](const ConnectionPtr& proved) { admit(proved); });
  }

  void admit(const ConnectionPtr& connection) {
    const PeerId peer = connection->greeting.sender();
    if (hub_.directory.admits(peer)) connect(peer).admit(connection);
  }

  bool advance(Sink* sink) {
    bool moved = advance_active_links(sink);
    const auto time = std::chrono::steady_clock::now();
    if ((!moved && hub_.active.size() < links_.size()) || time >= handlers_due_) {
      handlers_due_ = time + handler_interval;
      if (hub_.run_ready_handlers() && !moved) moved = advance_active_links(sink);
    }
    if (hub_.active.size() > max_waiting_links) rest_links(max_waiting_links);
    return moved;
  }

  bool advance_active_links(Sink* sink) {
    bool moved = false;
    // By index, as the sink's sends may lengthen the list.
    std::size_t next = 0;
    while (next < hub_.active.size()) moved |= hub_.active[next++]->advance(sink);
    return moved;
  }

  // Spares the links that became active last.
  void rest_links(std::size_t spared) {
    const auto first_spared = hub_.active.end() - static_cast<std::ptrdiff_t>(spared);
    hub_.active.erase(std::remove_if(hub_.active.begin(), first_spared, [](TcpLink* link) { return link->rest(); }),
                      first_spared);
  }

  Hub hub_;
  const Reach reach_;
  std::unique_ptr<Listener> listener_;
  std::unordered_map<std::uint64_t, TcpLink> links_;
  std::chrono::steady_clock::time_point handlers_due_;
  std::atomic<bool> interrupted_ = false;
};

// The ranks of one job, which share a secret and publish their addresses through their launcher.
class JobDirectory : public Directory {
 public:
  explicit JobDirectory(Bootstrap& bootstrap) : secret(bootstrap.secret()), bootstrap_(bootstrap) {}
  virtual ~JobDirectory() = default;

  Contact find(PeerId peer) override {
    Address address = Address::parse(bootstrap_.get(peer.rank, key_));
    const auto known = routes_.find(node_of(bootstrap_.job(), peer.rank));
    if (known != routes_.end() && std::ranges::count(address.hosts, known->second) != 0)
      address.hosts = {known->second};
    return {address, secret};
  }

  void on_reached(PeerId peer, const std::string& host) override {
    routes_[node_of(bootstrap_.job(), peer.rank)] = host;
  }

  std::string machine_of(PeerId peer) override {
    return bootstrap_.job().spans_nodes() ? bootstrap_.get(peer.rank, "host") : "";
  }

  bool admits(PeerId peer) const override {
    const Job& job = bootstrap_.job();
    return peer.job == job.id && peer.rank >= 0 && peer.rank < job.size;
  }

  // Each address has a new key, so no peer dials the old one.
  void publish(const Address& own) {
    key_ = key_.empty() ? std::string(Address::key) : key_ + "-again";
    if (bootstrap_.job().spans_nodes()) bootstrap_.put("host", host_name());
    bootstrap_.put(key_, own.to_text());
    bootstrap_.commit();
  }

  const Secret secret;

 private:
  Bootstrap& bootstrap_;
  std::string key_;
  std::unordered_map<int, std::string> routes_;  // by node, the address that has led there
};

class JobDevice final : private JobDirectory, public TcpDevice {
 public:
  explicit JobDevice(Bootstrap& bootstrap)
      : JobDirectory(bootstrap),
        TcpDevice({bootstrap.job().id, bootstrap.job().rank}, secret, *this,
                  bootstrap.job().spans_nodes() ? Reach::other_machines() : Reach::this_machine()),
        traits_(bootstrap.job().spans_nodes() ? network_traits : loopback_traits) {
    publish(address());
  }

  const Traits& traits() const override { return traits_; }

  void reopen() override {
    TcpDevice::reopen();
    publish(address());
  }

 private:
  const Traits& traits_;
};

}  // namespace

std::unique_ptr<ListeningDevice> open_device(PeerId self, const Secret& secret, Directory& directory) {
  return std::make_unique<TcpDevice>(self, secret, directory, Reach::this_machine());
}

}  // namespace tcp

std::unique_ptr<Device> open_tcp_device(Bootstrap& bootstrap) { return std::make_unique<tcp::JobDevice>(bootstrap); }

}  // namespace weft
