#include "sim/network_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/process.hpp"
#include "platform/suggest.hpp"
#include "platform/text.hpp"
#include "sim/network_keys.hpp"

namespace weft::sim {
namespace {

constexpr std::int64_t format_version = 1;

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

std::string read_description(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BuiltInNetwork& network : built_in_networks()) {
    if (network.name == name) return std::string(network.toml);
    names.push_back(network.name);
  }
  if (!is_file(name)) {
    throw std::runtime_error(text("unknown network '", name, "', and no file has that name; ", suggest(name, names)));
  }
  const std::ifstream file(to_path(name), std::ios::binary);
  if (!file) throw std::runtime_error(text("cannot read the network file '", name, '\''));
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string place_of(const std::string& source, const toml::source_region& region) {
  return text(source, ':', region.begin.line);
}

toml::table parse_toml(const std::string& source, std::string_view description) {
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
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  std::ostringstream out;
  if (const std::optional<double> number = node.value<double>()) {
    out << *number;
  } else {
    out << "a " << node.type();
  }
  return out.str();
}

// Comes before all other checks, as a newer file may have keys that are unknown here.
void check_version(const std::string& source, const toml::node* version) {
  if (version == nullptr) {
    throw std::runtime_error(text(source, ": a network file starts with 'version = ", format_version, '\''));
  }
  if (text_of(*version) == text(format_version)) return;
  throw std::runtime_error(text(place_of(source, version->source()),
                                ": Weft MPI " WEFT_VERSION " reads only 'version = ", format_version,
                                "' of the network format"));
}

std::vector<Setting::Point> points_of(const std::string& source, const std::string& key, const toml::array& list) {
  const auto refuse = [&](const toml::node& node) {
    throw std::runtime_error(
        text(place_of(source, node.source()), ": ", key, R"(: a list holds pairs such as ["1 KiB", "2 us"])"));
  };
  if (list.empty()) refuse(list);
  std::vector<Setting::Point> points;
  for (const toml::node& entry : list) {
    const toml::array* pair = entry.as_array();
    if (pair == nullptr || pair->size() != 2 || !pair->front().is_value() || !pair->back().is_value()) refuse(entry);
    points.push_back({place_of(source, entry.source()), text_of(pair->front()), text_of(pair->back())});
  }
  return points;
}

void collect(const std::string& source, const std::string& prefix, const toml::table& table,
             std::vector<Setting>& settings) {
  for (const auto& [name, node] : table) {
    const std::string key = text(prefix, name.str());
    const std::string place = place_of(source, node.source());
    if (const toml::table* inner = node.as_table()) {
      collect(source, key + '.', *inner, settings);
    } else if (const toml::array* list = node.as_array()) {
      settings.push_back({place, key, "", points_of(source, key, *list)});
    } else if (key != "version") {
      settings.push_back({place, key, text_of(node), {}});
    }
  }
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
    settings.push_back({"--net", item.substr(0, equals), item.substr(equals + 1), {}});
  }
}

}  // namespace

Network load_network(std::string_view request) {
  const std::string source(name_in(request));
  const toml::table table = parse_toml(source, read_description(source));
  check_version(source, table.get("version"));
  std::vector<Setting> settings;
  collect(source, "", table, settings);
  collect_overrides(request.substr(source.size()), settings);
  return build_network(source, settings);
}

}  // namespace weft::sim
