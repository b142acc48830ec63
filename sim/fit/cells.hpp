// Cuts a line of a pasted table into cells, and reads the numbers in them as spreadsheets and benchmarks write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::sim {

struct Cells {
  // Without the empty ones at either end. Several tabs count as one, as they may only align the columns.
  std::vector<std::string> texts;
  // One for each place between separators, as a spreadsheet means them.
  std::vector<std::string> fields;
};

// Separated by semicolons, tabs, bars, commas or blanks, and perhaps quoted.
Cells cells_of(std::string_view line);

// Whether it is digits and marks, perhaps with a short unit behind.
bool looks_numeric(std::string_view cell);

// '.' or ',' if the cell shows which is its decimal mark.
std::optional<char> decimal_mark_of(std::string_view cell);

struct CellNumber {
  double value = 0;
  std::string unit;
};

// Throws the cause if it is no number, or if without `decimal_mark` it could be two.
CellNumber number_in(std::string_view cell, std::optional<char> decimal_mark);

}  // namespace weft::sim
