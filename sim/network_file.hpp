// Finds and reads the network that a user names.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/model.hpp"

namespace weft::sim {

// A release reads every earlier version with the same meaning.
inline constexpr int format_version = 1;

struct BuiltInNetwork {
  std::string_view name;
  std::string_view toml;
};

// The files of sim/networks, embedded by the build.
std::span<const BuiltInNetwork> built_in_networks();
std::string description_of(const BuiltInNetwork& network);

// The TOML of a built-in network, or else of a file.
std::string network_text(std::string_view name);
// `source` is the place in messages. `overrides` is empty or ",key=value...".
Network parse_network(const std::string& source, std::string_view toml, std::string_view overrides = "");

// `request` is NAME|FILE[,key=value...]. Bad input throws one line with the place and the cause.
Network load_network(std::string_view request);

}  // namespace weft::sim
