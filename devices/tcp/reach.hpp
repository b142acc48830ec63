// Where a listener can be reached: on loopback alone, or from other machines.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bootstrap/settings.hpp"

namespace weft::tcp {

inline constexpr std::size_t most_addresses = 16;

struct Reach {
  static Reach this_machine();
  // `interfaces` is a list of names, addresses and subnets, and empty for all but loopback. Throws if none is here.
  static Reach other_machines(const std::string& interfaces, PortRange ports);
  // The same, as the settings in our environment say.
  static Reach other_machines();

  std::vector<std::string> addresses;  // numeric
  PortRange ports;
};

}  // namespace weft::tcp
