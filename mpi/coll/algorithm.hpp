// The ways of carrying out a collective. Each collective has a few of them.
#pragma once

#include <cstdint>

namespace weft {

// In the order of the choices of Setting::algorithm.
enum class Algorithm : std::uint8_t {
  automatic,
  direct,
  binomial,
  doubling,
  bruck,
  ring,
  pairwise,
  rabenseifner,
  node_aware,
  on_node,
  hardware,
};

}  // namespace weft
