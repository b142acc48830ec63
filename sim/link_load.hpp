// How long one link of a simulated machine has carried packets.
#pragma once

#include <string>

#include "sim/time.hpp"

namespace weft::sim {

struct LinkLoad {
  std::string link;
  Time busy{};
};

}  // namespace weft::sim
