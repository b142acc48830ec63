// For names that people type in any case.
#pragma once

#include <string>
#include <string_view>

namespace weft {

// Changes ASCII letters only.
inline std::string lower_case(std::string_view written) {
  std::string lower(written);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace weft
