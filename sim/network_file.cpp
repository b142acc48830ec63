#include "sim/network_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/letter_case.hpp"
#include "platform/process.hpp"
#include "platform/suggest.hpp"
#include "platform/text.hpp"
#include "platform/text_file.hpp"
#include "sim/network_keys.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

bool is_file(std::string_view name) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(to_path(name), error);
  return exists(status) && !is_directory(status);
}

// The name ends at the first comma, unless a file's name goes on past it.
std::string_view name_in(std::string_view request) {
  std::string_view name = request;
  while (name.find(',') != std::string_view::npos && !is_file(name)) name = name.substr(0, name.rfind(','));
  return name;
}

std::string place_of(const std::string& source, const toml::source_region& region) {
  return text(source, ':', region.begin.line);
}

// The length of the string that `toml` starts with.
std::size_t string_length(std::string_view toml) {
  const char quote = toml.front();
  const std::string triple(3, quote);
  const std::string_view mark = toml.substr(0, toml.starts_with(triple) ? 3 : 1);
  std::size_t at = mark.size();
  while (at < toml.size() && !toml.substr(at).starts_with(mark)) at += quote == '"' && toml[at] == '\\' ? 2 : 1;
  // Quotes just before the closing three belong to the string.
  return std::min(toml.size(), mark.size() == 1 ? at + 1 : toml.find_first_not_of(quote, at));
}

// toml++ bounds the depth of brackets, but recurses once for each part of a dotted key.
void check_key_depth(const std::string& source, std::string_view toml) {
  constexpr int most_parts = 4;
  int parts = 1;
  for (std::size_t at = 0; at < toml.size();) {
    const char letter = toml[at];
    if (letter == '#') {
      at = toml.find('\n', at);
    } else {
      at += letter == '"' || letter == '\'' ? string_length(toml.substr(at)) : 1;
    }
    if (letter == '=' || letter == ',' || letter == '\n') parts = 1;
    if (letter == '.' && ++parts > most_parts) {
      throw std::runtime_error(text(source, ':', 1 + std::ranges::count(toml.substr(0, at), '\n'),
                                    ": too many dots; a key has at most two parts, as in node.latency"));
    }
  }
}

toml::table parse_toml(const std::string& source, std::string_view description) {
  check_key_depth(source, description);
  try {
    return toml::parse(description);
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(text(place_of(source, error.source()), ": ", error.description(),
                                  " (a network file is TOML in UTF-8, with lines such as latency = \"2 us\")"));
  }
}

// A bare number becomes text too, so that it is refused for its missing unit.
std::string text_of(const toml::node& node) {
  if (const auto* string = node.as_string()) return string->get();
  std::ostringstream out;
  node.visit([&](const auto& value) { out << value; });
  return out.str();
}

Setting setting_of(const std::string& source, const std::string& key, const toml::node& node) {
  Setting setting{.place = place_of(source, node.source()), .key = key};
  if (const toml::table* table = node.as_table()) {
    setting.kind = Setting::Kind::table;
    for (const auto& [name, inner] : *table) {
      Setting item = setting_of(source, text(key, key.empty() ? "" : ".", lower_case(name.str())), inner);
      if (std::ranges::count(setting.items, item.key, &Setting::key) != 0) item.refuse("is given twice");
      setting.items.push_back(std::move(item));
    }
  } else if (const toml::array* list = node.as_array()) {
    setting.kind = Setting::Kind::list;
    for (const toml::node& inner : *list) setting.items.push_back(setting_of(source, key, inner));
  } else {
    setting.value = text_of(node);
  }
  return setting;
}

void flatten(const Setting& table, std::vector<Setting>& settings) {
  for (const Setting& item : table.items) {
    if (item.kind == Setting::Kind::table && !item.items.empty()) {
      flatten(item, settings);
    } else {
      settings.push_back(item);
    }
  }
}

std::vector<Setting> settings_in(const std::string& source, std::string_view description) {
  std::vector<Setting> settings;
  flatten(setting_of(source, "", parse_toml(source, description)), settings);
  return settings;
}

// Comes before all other checks, as a newer file may have keys that are unknown here.
void take_version(const std::string& source, std::vector<Setting>& settings) {
  const auto version = std::ranges::find(settings, "version", &Setting::key);
  if (version == settings.end()) {
    throw std::runtime_error(text(source, ": a network file starts with 'version = ", format_version, '\''));
  }
  if (parse_number(version->value) != format_version) {
    throw std::runtime_error(text(version->place, ": Weft MPI " WEFT_VERSION " reads only 'version = ", format_version,
                                  "' of the network format"));
  }
  settings.erase(version);
}

// `overrides` is empty or starts with a comma.
void collect_overrides(std::string_view overrides, std::vector<Setting>& settings) {
  while (!overrides.empty()) {
    const std::string item(overrides.substr(1, overrides.find(',', 1) - 1));
    overrides.remove_prefix(item.size() + 1);
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos) {
      throw std::runtime_error(text("--net: '", item, "' is not key=value, as in latency=5us"));
    }
    settings.push_back({.place = std::string(Setting::command_line),
                        .key = lower_case(trim(item.substr(0, equals))),
                        .value = item.substr(equals + 1)});
  }
}

}  // namespace

std::string network_text(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BuiltInNetwork& network : built_in_networks()) {
    if (network.name == name || (network.name == lower_case(name) && !is_file(name))) return std::string(network.toml);
    names.push_back(network.name);
  }
  if (is_file(name)) return read_text_file(name);
  throw std::runtime_error(text("unknown network '", name, "', and no file has that name; ", suggest(name, names)));
}

std::string description_of(const BuiltInNetwork& network) {
  return toml::parse(network.toml)["description"].value_or(std::string());
}

Network parse_network(const std::string& source, std::string_view toml, std::string_view overrides) {
  std::vector<Setting> settings = settings_in(source, toml);
  take_version(source, settings);
  collect_overrides(overrides, settings);
  return build_network(source, settings);
}

Network load_network(std::string_view request) {
  const std::string source(name_in(request));
  return parse_network(source, network_text(source), request.substr(source.size()));
}

}  // namespace weft::sim
