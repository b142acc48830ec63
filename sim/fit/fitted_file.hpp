// Turns measurements into the text of a network file.
#pragma once

#include <string>
#include <vector>

#include "sim/fit/fit.hpp"

namespace weft::sim {

struct FittedFile {
  std::string toml;
  std::vector<std::string> report;  // a line for each table, on how well it is met
};

// `within_node` may be null. `origin` says where the measurements come from.
FittedFile fit_file(const Measurements& between_nodes, const Measurements* within_node, const FitChoices& choices,
                    const std::string& origin);

}  // namespace weft::sim
