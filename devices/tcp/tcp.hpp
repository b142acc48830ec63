// The device that carries packets over TCP. docs/tcp.md describes what goes on the wire.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"
#include "devices/tcp/greeting.hpp"

namespace weft {
namespace tcp {

// Whom a device has for peers. It is asked from within any call of the device, sleep() included.
class Directory {
 public:
  virtual Contact find(PeerId peer) = 0;
  // Of the addresses that find() gave, this one has proved to lead to the peer.
  virtual void on_reached(PeerId /*peer*/, const std::string& /*host*/) {}
  // The name of the peer's machine, or nothing if that is ours.
  virtual std::string machine_of(PeerId /*peer*/) { return ""; }
  // Whether a caller that has proved the secret may have this identity.
  virtual bool admits(PeerId peer) const = 0;
  // Whether the peer is sure to read what it was sent, and to send nothing that we await.
  virtual bool has_parted(PeerId /*peer*/) { return false; }
  // The peer has closed its end, or died.
  virtual void on_hang_up(PeerId /*peer*/) {}

 protected:
  ~Directory() = default;
};

class ListeningDevice : public Device {
 public:
  virtual Address address() const = 0;
  // Sends a packet with no body on each link that is open.
  virtual void send_to_all(const Header& last) = 0;
};

// Listens on loopback for callers that know `secret`. `directory` outlives the device.
std::unique_ptr<ListeningDevice> open_device(PeerId self, const Secret& secret, Directory& directory);

}  // namespace tcp

// Listens, on loopback unless the job spans nodes, and publishes the address. `bootstrap` outlives the device.
std::unique_ptr<Device> open_tcp_device(Bootstrap& bootstrap);

}  // namespace weft
