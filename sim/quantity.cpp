#include "sim/quantity.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>
#include <stdexcept>
#include <utility>

#include "platform/letter_case.hpp"
#include "platform/text.hpp"

namespace weft::sim {
namespace {

struct Unit {
  std::string_view name;
  double value;
};

struct Dimension {
  std::span<const Unit> units;
  std::span<const Unit> other_spellings;
};

constexpr auto time_units = std::to_array<Unit>({{"ps", 1e-12}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}});
// The micro sign and the Greek letter look alike.
constexpr auto time_spellings = std::to_array<Unit>({{"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}});
constexpr auto size_units =
    std::to_array<Unit>({{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
constexpr auto size_spellings = std::to_array<Unit>({{"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}});
constexpr auto rate_units = std::to_array<Unit>({{"B/s", 1},
                                                 {"kB/s", 1e3},
                                                 {"MB/s", 1e6},
                                                 {"GB/s", 1e9},
                                                 {"bit/s", 1.0 / 8},
                                                 {"kbit/s", 1e3 / 8},
                                                 {"Mbit/s", 1e6 / 8},
                                                 {"Gbit/s", 1e9 / 8}});
constexpr auto rate_spellings = std::to_array<Unit>({{"KiB/s", 0x1p10},
                                                     {"MiB/s", 0x1p20},
                                                     {"GiB/s", 0x1p30},
                                                     {"Mb/s", 1e6 / 8},
                                                     {"Gb/s", 1e9 / 8},
                                                     {"Mbps", 1e6 / 8},
                                                     {"Gbps", 1e9 / 8}});

[[noreturn]] void refuse(std::string_view written, std::string_view cause) {
  throw std::invalid_argument(text('\'', written, "' ", cause));
}

// Letter case does not matter, except where it alone tells bytes from bits.
bool spells(std::string_view written, std::string_view unit) {
  const std::string lower = lower_case(unit);
  if (lower_case(written) != lower) return false;
  const std::size_t letter = lower.find('b');
  const bool is_ambiguous = lower.ends_with("b/s") || lower.ends_with("bps");
  return !is_ambiguous || written[letter] == unit[letter];
}

// Removes the number from the front of `rest`.
std::optional<double> take_number(std::string_view& rest) {
  double number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  rest.remove_prefix(end - rest.data());
  return number;
}

double parse(std::string_view written, const Dimension& dimension) {
  std::string_view rest = trim(written);
  const std::optional<double> number = take_number(rest);
  if (!number) refuse(written, "is not a number with a unit");
  if (*number < 0) refuse(written, "is negative");
  if (rest.starts_with(',')) refuse(written, "has a comma; write decimals with a point, and thousands without a mark");
  rest = trim(rest);
  for (const auto units : {dimension.units, dimension.other_spellings}) {
    for (const Unit& unit : units) {
      if (spells(rest, unit.name)) return *number * unit.value;
    }
  }
  std::string names;
  for (const Unit& unit : dimension.units) names += text(names.empty() ? "" : ", ", unit.name);
  refuse(written, text(rest.empty() ? "has no unit" : "has an unknown unit", "; use one of ", names));
}

std::string format(double value, std::span<const Unit> units, int figures = 4) {
  Unit best = units.front();
  for (const Unit& unit : units) {
    // What rounds up to a unit belongs to it.
    if (unit.value <= value * 1.00005) best = unit;
  }
  std::array<char, 32> digits{};
  const auto written = std::to_chars(digits.data(), digits.data() + digits.size(), value / best.value,
                                     std::chars_format::general, figures);
  return text(std::string_view(digits.data(), written.ptr), ' ', best.name);
}

}  // namespace

std::string_view trim(std::string_view written) {
  // The last is a no-break space, as pasted from a web page.
  static constexpr std::array<std::string_view, 4> blanks{" ", "\t", "\r", "\u00a0"};
  for (std::size_t before = 0; std::exchange(before, written.size()) != written.size();) {
    for (const std::string_view blank : blanks) {
      if (written.starts_with(blank)) written.remove_prefix(blank.size());
      if (written.ends_with(blank)) written.remove_suffix(blank.size());
    }
  }
  return written;
}

std::optional<double> parse_number(std::string_view written) {
  const std::optional<double> number = take_number(written);
  return written.empty() ? number : std::nullopt;
}

std::optional<int> parse_count(std::string_view written, int least, int most) {
  const std::optional<double> number = parse_number(written);
  if (!number || *number < least || *number > most || *number != std::floor(*number)) return std::nullopt;
  return static_cast<int>(*number);
}

double parse_speed(std::string_view written) {
  const double speed = parse_number(trim(written)).value_or(0);
  if (speed < 1e-6 || speed > 1e6) refuse(written, "is not a number from 0.000001 to 1000000");
  return speed;
}

Time parse_time(std::string_view written) {
  const double seconds = parse(written, {time_units, time_spellings});
  if (seconds > 3600) refuse(written, "is over the limit of an hour");
  return from_seconds(seconds);
}

std::uint64_t parse_size(std::string_view written) {
  const double bytes = parse(written, {size_units, size_spellings});
  if (bytes > 0x1p30) refuse(written, "is over the limit of 1 GiB");
  return std::llround(bytes);
}

double parse_rate(std::string_view written) {
  if (lower_case(trim(written)) == "unlimited") return std::numeric_limits<double>::infinity();
  const double rate = parse(written, {rate_units, rate_spellings});
  if (rate < 1) refuse(written, "is under the limit of 1 B/s");
  return rate;
}

std::string format_time(Time time) { return time == Time(0) ? "0 s" : format(to_seconds(time), time_units); }

std::string format_size(std::uint64_t bytes) { return format(static_cast<double>(bytes), size_units); }

std::string format_rate(double bytes_a_second, int figures) {
  return std::isinf(bytes_a_second) ? "unlimited" : format(bytes_a_second, std::span(rate_units).first(4), figures);
}

}  // namespace weft::sim
