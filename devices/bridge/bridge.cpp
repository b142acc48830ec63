#include "devices/bridge/bridge.hpp"

#include <optional>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "devices/bridge/two_devices.hpp"
#include "devices/tcp/tcp.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

// The last packet of a process that ends in good order. The MPI layer has no packet of this kind.
constexpr Header farewell{.kind = 0xff};

// A base, so that it is made before the device that listens.
struct OwnSecret {
  const Secret secret = tcp::printable_secret();
};

class TcpBridge final : private OwnSecret,
                        private tcp::Directory,
                        private Sink,
                        public TwoDevices<Bridge, tcp::ListeningDevice> {
 public:
  // A failure to listen leaves `device` with its owner.
  TcpBridge(std::unique_ptr<Device>& device, PeerId self)
      : TwoDevices(tcp::open_device(self, secret, *this), std::move(device)), job_(self.job) {}

  Link& connect(PeerId peer) override { return peer.job == job_ ? near_->connect(peer) : far_->connect(peer); }

  bool poll(Sink& sink) override {
    const bool happened = near_->poll(sink);
    sink_ = &sink;
    const bool happened_far = far_->poll(*this);
    if (lost_) {
      throw std::runtime_error(text("rank ", lost_->rank, " of a connected job ended without calling MPI_Finalize"));
    }
    return happened || happened_far;
  }

  void close() override {
    take_leave();
    TwoDevices::close();
  }

  std::string contact() const override { return tcp::Contact{far_->address(), secret}.to_text(); }

  void meet(PeerId peer, std::string_view contact, bool has_our_launcher) override {
    Acquaintance& known = known_[number_of(peer)];
    known.contact = tcp::Contact::parse(contact);
    known.is_watched = !has_our_launcher;
    known.has_parted = known.has_left = false;
  }

  void part(PeerId peer) override { known_[number_of(peer)].has_parted = true; }

  void take_leave() override {
    for (auto& [peer, known] : known_) known.is_watched = false;
    far_->send_to_all(farewell);
  }

 private:
  struct Acquaintance {
    std::optional<tcp::Contact> contact;  // empty if the peer has heard of us before we have of it
    bool is_watched = false;
    bool has_parted = false;
    bool has_left = false;
  };

  tcp::Contact find(PeerId peer) override {
    const std::optional<tcp::Contact>& contact = known_[number_of(peer)].contact;
    if (!contact) throw std::runtime_error(text("rank ", peer.rank, " of another job was never introduced"));
    return *contact;
  }

  bool admits(PeerId peer) const override { return peer.job != job_; }
  bool has_parted(PeerId peer) override { return known_[number_of(peer)].has_parted; }

  void on_hang_up(PeerId peer) override {
    const Acquaintance& known = known_[number_of(peer)];
    if (known.is_watched && !known.has_parted && !known.has_left) lost_ = peer;
  }

  std::byte* place(Link& link, const Header& header) override { return sink_->place(link, header); }

  void deliver(Link& link, const Header& header, const std::byte* body) override {
    if (header.kind != farewell.kind) return sink_->deliver(link, header, body);
    known_[number_of(link.peer())].has_left = true;
  }

  const std::uint32_t job_;
  std::unordered_map<std::uint64_t, Acquaintance> known_;
  std::optional<PeerId> lost_;
  Sink* sink_ = nullptr;
};

}  // namespace

Bridge& add_bridge(std::unique_ptr<Device>& device, PeerId self) {
  auto bridge = std::make_unique<TcpBridge>(device, self);
  Bridge& made = *bridge;
  device = std::move(bridge);
  return made;
}

}  // namespace weft
