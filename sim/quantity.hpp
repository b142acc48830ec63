// Numbers with units, as users write them: "1.5 us", "16KiB", "100 Gbit/s". A bad one throws its cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/time.hpp"

namespace weft::sim {

std::string_view trim(std::string_view written);

// Empty unless all of `written` is a finite number.
std::optional<double> parse_number(std::string_view written);
// Likewise, for a whole number in a range.
std::optional<int> parse_count(std::string_view written, int least, int most);

// How many times faster than this machine.
double parse_speed(std::string_view written);
Time parse_time(std::string_view written);
std::uint64_t parse_size(std::string_view written);
// In bytes a second. "unlimited" is infinity.
double parse_rate(std::string_view written);

// To four figures, in the unit that suits.
std::string format_time(Time time);
std::string format_size(std::uint64_t bytes);
std::string format_rate(double bytes_a_second, int figures = 4);

}  // namespace weft::sim
