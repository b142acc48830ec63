// Draws lines on logarithmic axes as SVG.
#pragma once

#include <string>
#include <vector>

namespace weft::tool {

struct Plot {
  struct Point {
    double x = 0;
    double y = 0;  // the point is left out unless this is above 0
  };
  using Line = std::vector<Point>;

  struct Panel {
    std::string title;
    std::vector<Line> lines;  // one for each name
    Line guide;               // drawn faintly, and labelled with `guide_name`
    std::string guide_name;
    std::string (*label)(double y) = nullptr;
  };

  std::string title;
  std::string x_title;
  std::vector<int> x_ticks;  // rising, above 0, and at least one
  std::vector<std::string> names;
  std::vector<Panel> panels;  // side by side
};

std::string to_svg(const Plot& plot);

// With `digits` after the point, whatever the locale.
std::string fixed(double value, int digits);

}  // namespace weft::tool
