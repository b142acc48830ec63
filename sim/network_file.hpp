// Finds and reads the network that a user names.
#pragma once

#include <span>
#include <string_view>

#include "sim/model.hpp"

namespace weft::sim {

struct BuiltInNetwork {
  std::string_view name;
  std::string_view toml;
};

// The files of sim/networks, embedded by the build.
std::span<const BuiltInNetwork> built_in_networks();

// `request` is NAME|FILE[,key=value...]. Bad input throws one line with the place and the cause.
Network load_network(std::string_view request);

}  // namespace weft::sim
