// The link from a rank to itself, so that such messages follow the same protocol as all others on every device.
#pragma once

#include <cstddef>

#include "devices/adi.hpp"
#include "mpi/core/list.hpp"
#include "mpi/core/pool.hpp"

namespace weft {

class Loopback final : public Link {
 public:
  Loopback(PeerId self, Pool& pool) : Link(self), pool_(pool) {}
  ~Loopback() override;

  std::byte* reserve(std::size_t bytes) override;
  void commit(const Header& header) override;

  bool has_remote_access() override { return true; }
  RemoteKey expose(Region region) override;
  Result get(Region to, RemoteKey from) override;

  bool has_packets() const { return !packets_.empty(); }
  void deliver_all(Sink& sink);

 private:
  struct Packet {
    std::byte* body() { return reinterpret_cast<std::byte*>(this + 1); }

    ListLinks<Packet> links;
    Header header;
  };

  Pool& pool_;
  Packet* reserved_ = nullptr;
  List<Packet, &Packet::links> packets_;
};

}  // namespace weft
