// Finds the name that a user probably meant.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/text.hpp"

namespace weft {

// How many letters must be added, dropped or changed to turn one word into the other. Case does not count.
inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t changed = diagonal + (lower(letter) == lower(to[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({changed, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// The closest of `names`, or empty if none is close enough to be a slip of the hand.
template <class Names>
std::string nearest_name(std::string_view typed, const Names& names) {
  std::string nearest;
  std::size_t least = typed.size() / 3 + 2;
  for (const std::string_view name : names) {
    const std::size_t distance = edit_distance(typed, name);
    if (distance >= least) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

// Ends a message about an unknown name: "did you mean 'x'?", or else "choose from x, y, z".
template <class Names>
std::string suggest(std::string_view typed, const Names& names) {
  const std::string nearest = nearest_name(typed, names);
  if (!nearest.empty()) return text("did you mean '", nearest, "'?");
  std::string list;
  for (const std::string_view name : names) list += text(list.empty() ? "choose from " : ", ", name);
  return list;
}

}  // namespace weft
