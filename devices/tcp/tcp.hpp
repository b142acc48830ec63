// The device that carries packets over TCP. docs/tcp.md describes what goes on the wire.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"

namespace weft {

// Listens on loopback and publishes the address. `bootstrap` outlives the device.
std::unique_ptr<Device> open_tcp_device(Bootstrap& bootstrap);

}  // namespace weft
