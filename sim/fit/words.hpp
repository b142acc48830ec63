// What the words of a heading, a title or a unit say.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::sim {

// The runs of letters, in lower case.
class Words {
 public:
  explicit Words(std::string_view written);

  bool has(std::initializer_list<std::string_view> any) const;

  // What the unit is worth, if there is a known one of that kind.
  std::optional<double> seconds() const;
  std::optional<double> bytes_a_second() const;
  std::optional<double> bytes() const;

  // Whether it counts something by the second, known or not.
  bool is_rate() const;
  // Whether nothing that could be a unit follows the name of what was measured.
  bool has_no_unit() const;

 private:
  std::vector<std::string> words_;
  bool has_factor_ = false;  // as in "(10 us)"
};

}  // namespace weft::sim
