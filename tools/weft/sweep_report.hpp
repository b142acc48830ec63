// What `weft sweep` measured, as a table, as CSV and as a plot.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft::tool {

struct Sweep {
  struct Run {
    double seconds = 0;
    // Shares of the ranks' time.
    double computing = 0;
    double communicating = 0;
    double waiting = 0;
  };

  struct Series {
    std::string network;
    std::vector<std::optional<Run>> runs;  // one for each rank count so far; empty if it failed
  };

  std::string title;
  std::vector<int> ranks;  // rising
  std::vector<Series> series;
};

// The table comes a line at a time, as its runs end.
std::string table_heading(const Sweep& sweep);
std::string table_row(const Sweep& sweep, const Sweep::Series& series, std::size_t run);

std::string to_csv(const Sweep& sweep);
std::string to_svg(const Sweep& sweep);

}  // namespace weft::tool
