#include "tools/weft/sweep_report.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "platform/text.hpp"
#include "sim/quantity.hpp"
#include "tools/weft/line_plot.hpp"

namespace weft::tool {
namespace {

struct Scaling {
  double speedup = 0;
  double efficiency = 0;
};

// With computing off, a lone rank spends only what its calls to the clock and its messages to itself cost.
bool is_measure(const std::optional<Sweep::Run>& run, int ranks) {
  constexpr double least_work = 1e-6;
  return run && (ranks == 1 ? run->seconds * run->computing >= least_work : run->seconds > 0);
}

// Against the network's run with the fewest ranks that is a measure.
std::optional<Scaling> scaling_of(const Sweep& sweep, const Sweep::Series& series, std::size_t run) {
  const auto seconds = [&](std::size_t index) { return series.runs[index].value_or(Sweep::Run()).seconds; };
  if (!is_measure(series.runs[run], sweep.ranks[run])) return std::nullopt;
  std::size_t base = 0;
  while (!is_measure(series.runs[base], sweep.ranks[base])) ++base;
  const double speedup = seconds(base) / seconds(run);
  return Scaling{speedup, speedup * sweep.ranks[base] / sweep.ranks[run]};
}

std::string time_label(double seconds) { return sim::format_time(sim::from_seconds(seconds)); }

std::string number_label(double value) {
  std::string digits = fixed(value, 12);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

std::string percent(double share) { return fixed(100 * share, 0) + '%'; }

constexpr std::string_view first_heading = "network";
constexpr std::array<std::string_view, 7> headings = {"  ranks",   "      time",    "speedup", "efficiency",
                                                      "computing", "communicating", "waiting"};

std::size_t width_of(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string table_line(const Sweep& sweep, std::string_view network, const std::vector<std::string>& cells) {
  std::size_t width = first_heading.size();
  for (const Sweep::Series& series : sweep.series) width = std::max(width, width_of(series.network));
  std::string line = text(network, std::string(width - width_of(network), ' '));
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::size_t used = std::min(width_of(cells[column]), headings[column].size());
    line += text(std::string(2 + headings[column].size() - used, ' '), cells[column]);
  }
  return line + '\n';
}

// A spreadsheet would run a cell that starts like a formula.
std::string csv_cell(std::string_view words) {
  std::string cell = words.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : words) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : text('"', cell, '"');
}

}  // namespace

std::string table_heading(const Sweep& sweep) {
  return table_line(sweep, first_heading, {headings.begin(), headings.end()});
}

std::string table_row(const Sweep& sweep, const Sweep::Series& series, std::size_t run) {
  const std::optional<Sweep::Run>& result = series.runs[run];
  if (!result) return table_line(sweep, series.network, {text(sweep.ranks[run]), "failed"});
  const std::optional<Scaling> scaling = scaling_of(sweep, series, run);
  return table_line(sweep, series.network,
                    {text(sweep.ranks[run]), time_label(result->seconds), scaling ? fixed(scaling->speedup, 2) : "-",
                     scaling ? percent(scaling->efficiency) : "-", percent(result->computing),
                     percent(result->communicating), percent(result->waiting)});
}

std::string to_csv(const Sweep& sweep) {
  std::string out = "network,ranks,seconds,speedup,efficiency,computing,communicating,waiting\n";
  for (const Sweep::Series& series : sweep.series) {
    for (std::size_t run = 0; run < series.runs.size(); ++run) {
      const std::optional<Sweep::Run>& result = series.runs[run];
      const std::optional<Scaling> scaling = scaling_of(sweep, series, run);
      out +=
          text(csv_cell(series.network), ',', sweep.ranks[run], ',', result ? number_label(result->seconds) : "", ',');
      out += scaling ? text(fixed(scaling->speedup, 6), ',', fixed(scaling->efficiency, 6), ',') : ",,";
      out += result ? text(fixed(result->computing, 4), ',', fixed(result->communicating, 4), ',',
                           fixed(result->waiting, 4), '\n')
                    : ",,\n";
    }
  }
  return out;
}

std::string to_svg(const Sweep& sweep) {
  Plot plot;
  plot.title = sweep.title;
  plot.x_title = "ranks";
  plot.x_ticks = sweep.ranks;
  Plot::Panel times{.title = "Simulated time", .lines = {}, .guide = {}, .guide_name = {}, .label = time_label};
  Plot::Panel speedups{.title = "Speedup", .lines = {}, .guide = {}, .guide_name = "ideal", .label = number_label};
  double fewest = sweep.ranks.back();
  for (const Sweep::Series& series : sweep.series) {
    plot.names.push_back(series.network);
    times.lines.emplace_back();
    speedups.lines.emplace_back();
    for (std::size_t run = 0; run < series.runs.size(); ++run) {
      const std::optional<Sweep::Run>& result = series.runs[run];
      const std::optional<Scaling> scaling = scaling_of(sweep, series, run);
      if (!result || !scaling) continue;
      const double ranks = sweep.ranks[run];
      times.lines.back().push_back({ranks, result->seconds});
      speedups.lines.back().push_back({ranks, scaling->speedup});
      fewest = std::min(fewest, ranks);
    }
  }
  for (const double ranks : sweep.ranks) {
    if (ranks >= fewest) speedups.guide.push_back({ranks, ranks / fewest});
  }
  plot.panels = {times, speedups};
  return to_svg(plot);
}

}  // namespace weft::tool
