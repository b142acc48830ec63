// The machine's network interfaces, found with no look-up of any name.
#pragma once

#include <string>
#include <vector>

namespace weft {

struct InterfaceAddress {
  std::string interface_name;  // "eth0", or on Windows "Ethernet 2"
  std::string address;         // numeric: IPv4, or IPv6 with no scope
};

// Of the interfaces that are up, loopback included.
std::vector<InterfaceAddress> interface_addresses();

}  // namespace weft
