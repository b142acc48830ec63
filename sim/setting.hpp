// One key of a network description and its value, wherever it was written.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "platform/suggest.hpp"
#include "platform/text.hpp"

namespace weft::sim {

struct Setting {
  enum class Kind : std::uint8_t { value, list, table };

  static constexpr std::string_view command_line = "--net";

  bool is_override() const { return place == command_line; }

  // Throws one line with the place, the key and the cause.
  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::runtime_error(text(place, ": ", key, ": ", cause));
  }

  const std::string& single() const {
    if (kind != Kind::value) refuse(text("takes one value, not a ", kind == Kind::list ? "list" : "table"));
    return value;
  }

  // `parse` throws the cause of a bad value as std::invalid_argument.
  template <class Parse>
  auto read(Parse parse) const {
    try {
      return parse(single());
    } catch (const std::invalid_argument& cause) {
      refuse(cause.what());
    }
  }

  std::string place;  // as in "lab.toml:7"
  std::string key;    // in lower case and with its table, as in "node.latency". A list's items have the list's
  std::string value{};
  Kind kind = Kind::value;
  std::vector<Setting> items{};
};

// The entry of `keys` that has the setting's key for its name. Throws if there is none.
template <class Keys>
const auto& find_key(const Keys& keys, const Setting& setting) {
  std::vector<std::string_view> names;
  for (const auto& key : keys) {
    if (key.name == setting.key) return key;
    names.push_back(key.name);
  }
  throw std::runtime_error(text(setting.place, ": unknown key '", setting.key, "'; ", suggest(setting.key, names)));
}

}  // namespace weft::sim
