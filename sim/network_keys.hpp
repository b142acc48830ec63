// What each key of a network description means, wherever it was written.
#pragma once

#include <string>
#include <vector>

#include "sim/model.hpp"

namespace weft::sim {

struct Setting {
  struct Point {
    std::string place;
    std::string size;
    std::string time;
  };

  std::string place;  // for messages, as in "lab.toml:7"
  std::string key;    // with its table, as in "node.latency"
  std::string value;
  std::vector<Point> points;  // instead of `value`
};

// Later settings override earlier ones. Throws one line with the place and the cause; `source` is the place for
// what no single setting is to blame for.
Network build_network(const std::string& source, const std::vector<Setting>& settings);

}  // namespace weft::sim
