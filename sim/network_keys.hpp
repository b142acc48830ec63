// What each key of a network description means.
#pragma once

#include <string>
#include <vector>

#include "sim/model.hpp"
#include "sim/setting.hpp"

namespace weft::sim {

// Later settings override earlier ones. Throws one line with the place and the cause; `source` is the place for
// what no single setting is to blame for.
Network build_network(const std::string& source, const std::vector<Setting>& settings);

}  // namespace weft::sim
