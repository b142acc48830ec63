#include "tools/weft/line_plot.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>

#include "platform/text.hpp"

namespace weft::tool {
namespace {

constexpr int panel_width = 440;
constexpr int axes_left = 70;
constexpr int axes_right = panel_width - 30;
constexpr int axes_top = 70;
constexpr int axes_bottom = 350;
constexpr int legend_top = axes_bottom + 66;
constexpr int legend_step = 20;
constexpr int character_width = 8;  // a generous mean

// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
constexpr std::array dashes = {"none", "8 4", "2 3"};

// How many bytes the first character has, or 0 if XML does not allow it or it is not UTF-8.
std::size_t allowed_length(std::string_view rest) {
  const auto lead = static_cast<unsigned char>(rest[0]);
  if (lead < 0x80) return lead >= ' ' ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
  if (lead < 0xc2 || lead > 0xf4 || rest.size() < length) return 0;
  char32_t code = lead & (0xffU >> (length + 1));
  for (const char byte : rest.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool is_allowed = length == 4 ? code >= 0x10000 && code <= 0x10ffff
                                      : length == 2 || (code >= 0x800 && code < 0xfffe && code >> 11 != 0x1b);
  return is_allowed ? length : 0;
}

// Cut short at `most` characters.
std::string escaped(std::string_view words, int most = std::numeric_limits<int>::max()) {
  std::string out;
  for (; !words.empty() && most > 0; --most) {
    const std::size_t length = allowed_length(words);
    switch (words[0]) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      default: out += length == 0 ? "?" : words.substr(0, length);
    }
    words.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return words.empty() ? out : out + "&#8230;";
}

std::string label(double x, double y, std::string_view anchor, std::string_view markup, std::string_view style = "") {
  return text("<text x='", fixed(x, 1), "' y='", fixed(y, 1), "' text-anchor='", anchor, "' ", style, '>', markup,
              "</text>\n");
}

std::string path(std::string_view points, std::string_view style) {
  return text("<polyline points='", points, "' fill='none' ", style, "/>\n");
}

std::string pair(double x, double y) { return text(fixed(x, 1), ',', fixed(y, 1), ' '); }

std::string grid_line(std::string_view points) { return path(points, "stroke='#ddd'"); }

std::string stroke_of(std::size_t line) {
  return text("stroke='", colours[line % colours.size()], "' stroke-width='2' stroke-dasharray='",
              dashes[line / colours.size() % dashes.size()], '\'');
}

std::string dot(double x, double y, std::size_t line) {
  return text("<circle cx='", fixed(x, 1), "' cy='", fixed(y, 1), "' r='3.5' fill='", colours[line % colours.size()],
              "'/>\n");
}

struct Axis {
  double place(double value) const {
    const double share = high > low ? std::log(value / low) / std::log(high / low) : 0.5;
    return from + share * (to - from);
  }

  double low = 1;
  double high = 1;
  double from = 0;
  double to = 0;
};

// Round values that enclose the panel's points: 1, 2 and 5 in each decade, or only some decades if there are many.
std::vector<double> y_ticks(const Plot::Panel& panel) {
  std::vector<double> values;
  const auto take = [&](const Plot::Line& line) {
    for (const Plot::Point& point : line) {
      if (point.y > 0) values.push_back(point.y);
    }
  };
  std::ranges::for_each(panel.lines, take);
  take(panel.guide);
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  const double decades = std::log10(high / low);
  const std::vector<double> leads = decades > 3 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  std::vector<double> ticks;
  for (int power = static_cast<int>(std::floor(std::log10(low))) - 1;; power += 1 + static_cast<int>(decades / 10)) {
    for (const double lead : leads) {
      const double tick = lead * std::pow(10.0, power);
      if (tick <= low) ticks.clear();
      ticks.push_back(tick);
      if (tick >= high && ticks.size() > 1) return ticks;
    }
  }
}

std::string draw_x_axis(const Plot& plot, const Axis& x) {
  std::string out = label((axes_left + axes_right) / 2.0, axes_bottom + 40, "middle", escaped(plot.x_title));
  double free_from = 0;
  for (const int tick : plot.x_ticks) {
    const double place = x.place(tick);
    const double half_width = static_cast<double>(text(tick).size() + 1) * character_width / 2;
    if (place - half_width < free_from) continue;
    free_from = place + half_width;
    out += grid_line(pair(place, axes_top) + pair(place, axes_bottom));
    out += label(place, axes_bottom + 20, "middle", text(tick));
  }
  return out;
}

std::string draw_panel(const Plot& plot, const Plot::Panel& panel) {
  const Axis x{static_cast<double>(plot.x_ticks.front()), static_cast<double>(plot.x_ticks.back()), axes_left,
               axes_right};
  std::string out = label(axes_left, axes_top - 14, "start", escaped(panel.title), "font-weight='bold'");
  out += draw_x_axis(plot, x);
  const std::vector<double> ticks = y_ticks(panel);
  if (ticks.empty()) return out;
  const Axis y{ticks.front(), ticks.back(), axes_bottom, axes_top};
  for (const double tick : ticks) {
    out += grid_line(pair(axes_left, y.place(tick)) + pair(axes_right, y.place(tick)));
    out += label(axes_left - 8, y.place(tick) + 4, "end", escaped(panel.label(tick)));
  }
  if (panel.guide.size() > 1) {
    std::string points;
    for (const Plot::Point& point : panel.guide) points += pair(x.place(point.x), y.place(point.y));
    out += path(points, "stroke='#888' stroke-dasharray='4 4'");
    out += label(x.place(panel.guide.back().x) - 6, y.place(panel.guide.back().y) - 4, "end", escaped(panel.guide_name),
                 "fill='#666'");
  }
  for (std::size_t line = 0; line < panel.lines.size(); ++line) {
    std::string points;
    for (const Plot::Point& point : panel.lines[line]) {
      if (point.y <= 0) continue;
      points += pair(x.place(point.x), y.place(point.y));
      out += dot(x.place(point.x), y.place(point.y), line);
    }
    out += path(points, stroke_of(line));
  }
  return out;
}

}  // namespace

std::string fixed(double value, int digits) {
  std::array<char, 400> out{};
  return {out.data(), std::to_chars(out.data(), out.data() + out.size(), value, std::chars_format::fixed, digits).ptr};
}

std::string to_svg(const Plot& plot) {
  const int width = panel_width * static_cast<int>(plot.panels.size());
  const int height = legend_top + legend_step * static_cast<int>(plot.names.size());
  const int characters = (width - 2 * axes_left) / character_width;
  std::string out = text("<svg xmlns='http://www.w3.org/2000/svg' width='", width, "' height='", height,
                         "' viewBox='0 0 ", width, ' ', height, "' font-family='sans-serif' font-size='13'>\n<title>",
                         escaped(plot.title), "</title>\n<rect width='100%' height='100%' fill='white'/>\n");
  out += label(axes_left, 26, "start", escaped(plot.title, characters), "font-size='15'");
  for (std::size_t panel = 0; panel < plot.panels.size(); ++panel) {
    out +=
        text("<g transform='translate(", panel * panel_width, ")'>\n", draw_panel(plot, plot.panels[panel]), "</g>\n");
  }
  for (std::size_t line = 0; line < plot.names.size(); ++line) {
    const double y = legend_top + legend_step * static_cast<double>(line);
    out += path(pair(axes_left, y) + pair(axes_left + 32, y), stroke_of(line)) + dot(axes_left + 16, y, line);
    out += label(axes_left + 40, y + 4, "start", escaped(plot.names[line], characters));
  }
  return out + "</svg>\n";
}

}  // namespace weft::tool
