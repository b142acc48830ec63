#include "mpi/p2p/loopback.hpp"

#include <cstdint>
#include <cstring>

namespace weft {

Loopback::~Loopback() {
  while (Packet* packet = packets_.pop_front()) Pool::free(packet);
}

std::byte* Loopback::reserve(std::size_t bytes) {
  reserved_ = new (pool_.allocate(sizeof(Packet) + bytes)) Packet;
  return reserved_->body();
}

void Loopback::commit(const Header& header) {
  reserved_->header = header;
  packets_.push_back(*reserved_);
}

RemoteKey Loopback::expose(Region region) { return {.address = reinterpret_cast<std::uintptr_t>(region.data)}; }

Result Loopback::get(Region to, RemoteKey from) {
  std::memmove(to.data, reinterpret_cast<const void*>(std::uint64_t{from.address}), to.size);
  return Result::done;
}

void Loopback::deliver_all(Sink& sink) {
  while (Packet* packet = packets_.pop_front()) {
    sink.deliver(*this, packet->header, packet->body());
    Pool::free(packet);
  }
}

}  // namespace weft
