#include "sim/network_keys.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include "platform/suggest.hpp"
#include "platform/text.hpp"
#include "sim/arena.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

// Runs `action`, and puts the place and the key in front of the cause that it throws.
template <class Action>
void blaming(const std::string& place, const std::string& key, Action action) {
  try {
    action();
  } catch (const std::invalid_argument& cause) {
    throw std::runtime_error(text(place, ": ", key, ": ", cause.what()));
  }
}

const std::string& single(const Setting& setting) {
  if (!setting.points.empty()) throw std::invalid_argument("takes one value, not a list");
  return setting.value;
}

Curve read_curve(const Setting& setting) {
  if (setting.points.empty()) return Curve(parse_time(setting.value));
  if (setting.points.size() > Curve::max_points) {
    throw std::invalid_argument(text("has ", setting.points.size(), " points; the limit is ", Curve::max_points));
  }
  Curve curve;
  std::uint64_t least = 0;
  for (const Setting::Point& point : setting.points) {
    blaming(point.place, setting.key, [&] {
      const std::uint64_t bytes = parse_size(point.size);
      if (bytes < least) throw std::invalid_argument(text("sizes must rise, but '", point.size, "' does not"));
      curve.add(bytes, parse_time(point.time));
      least = bytes + 1;
    });
  }
  return curve;
}

std::uint64_t read_size(const Setting& setting, std::uint64_t least, std::uint64_t most) {
  const std::uint64_t bytes = parse_size(single(setting));
  if (bytes >= least && bytes <= most) return bytes;
  throw std::invalid_argument(
      text('\'', setting.value, "' is not from ", format_size(least), " to ", format_size(most)));
}

Topology read_topology(const Setting& setting) {
  const std::string_view written = single(setting);
  if (written == "switch") return {};
  constexpr std::string_view fat_tree = "fat-tree:";
  if (!written.starts_with(fat_tree)) {
    throw std::invalid_argument(text('\'', written, "' is unknown; choose from switch, fat-tree:ARITY"));
  }
  const double arity = parse_number(written.substr(fat_tree.size())).value_or(0);
  if (arity < 2 || arity > 65'536 || arity != std::floor(arity)) {
    throw std::invalid_argument(text('\'', written, "' needs a whole arity from 2 to 65536, as in fat-tree:4"));
  }
  return {.shape = Topology::Shape::fat_tree, .arity = static_cast<int>(arity)};
}

void set_name(Network& network, std::string_view name) {
  network.name = {};
  name.copy(network.name.data(), network.name.size() - 1);
}

template <Path Network::* Which, Curve Path::* Field>
void set_curve(Network& network, const Setting& setting) {
  network.*Which.*Field = read_curve(setting);
}

template <Path Network::* Which>
void set_bandwidth(Network& network, const Setting& setting) {
  (network.*Which).bandwidth = parse_rate(single(setting));
}

template <std::uint64_t Path::* Field, std::uint64_t Least>
void set_wire_size(Network& network, const Setting& setting) {
  network.between_nodes.*Field = read_size(setting, Least, Arena::max_block);
}

template <Offload Network::* Which>
void set_enabled(Network& network, const Setting& setting) {
  const std::string& written = single(setting);
  if (written != "true" && written != "false") throw std::invalid_argument("is true or false");
  (network.*Which).present = written == "true";
}

template <Offload Network::* Which, Time Offload::* Field>
void set_offload_time(Network& network, const Setting& setting) {
  network.*Which.*Field = parse_time(single(setting));
}

template <Offload Network::* Which>
void set_offload_latency(Network& network, const Setting& setting) {
  (network.*Which).latency = read_curve(setting);
}

double read_speed(const Setting& setting) {
  const double speed = parse_number(single(setting)).value_or(0);
  if (speed >= 1e-6 && speed <= 1e6) return speed;
  throw std::invalid_argument(text('\'', setting.value, "' is not a number from 0.000001 to 1000000"));
}

struct Key {
  std::string_view name;
  void (*apply)(Network&, const Setting&);
};

constexpr auto between = &Network::between_nodes;
constexpr auto within = &Network::within_node;

// Users' files outlive releases: keys may be added, but none may go or change its meaning or its default.
constexpr auto keys = std::to_array<Key>({
    {"name", [](Network& n, const Setting& s) { set_name(n, single(s)); }},
    {"description", [](Network&, const Setting& s) { single(s); }},
    {"topology", [](Network& n, const Setting& s) { n.topology = read_topology(s); }},
    {"switch_latency", [](Network& n, const Setting& s) { n.switch_latency = parse_time(single(s)); }},
    {"packet_size", [](Network& n, const Setting& s) { n.packet_size = read_size(s, 4096, Arena::max_block); }},
    {"eager_limit", [](Network& n, const Setting& s) { n.eager_limit = parse_size(single(s)); }},
    {"latency", set_curve<between, &Path::latency>},
    {"bandwidth", set_bandwidth<between>},
    {"send_overhead", set_curve<between, &Path::send_overhead>},
    {"receive_overhead", set_curve<between, &Path::receive_overhead>},
    {"gap", set_curve<between, &Path::gap>},
    {"framing", set_wire_size<&Path::framing, 0>},
    {"cell_payload", set_wire_size<&Path::cell_payload, 1>},
    {"cell_size", set_wire_size<&Path::cell_size, 1>},
    {"node.latency", set_curve<within, &Path::latency>},
    {"node.bandwidth", set_bandwidth<within>},
    {"node.send_overhead", set_curve<within, &Path::send_overhead>},
    {"node.receive_overhead", set_curve<within, &Path::receive_overhead>},
    {"node.gap", set_curve<within, &Path::gap>},
    {"node.speed", [](Network& n, const Setting& s) { n.node_speed = read_speed(s); }},
    {"remote_dma.enabled", set_enabled<&Network::remote_dma>},
    {"remote_dma.overhead", set_offload_time<&Network::remote_dma, &Offload::overhead>},
    {"remote_dma.latency", set_offload_latency<&Network::remote_dma>},
    {"remote_dma.gap", set_offload_time<&Network::remote_dma, &Offload::gap>},
    {"atomics.enabled", set_enabled<&Network::atomics>},
    {"atomics.overhead", set_offload_time<&Network::atomics, &Offload::overhead>},
    {"atomics.latency", set_offload_latency<&Network::atomics>},
    {"atomics.gap", set_offload_time<&Network::atomics, &Offload::gap>},
    {"broadcast.enabled", set_enabled<&Network::broadcast>},
    {"broadcast.overhead", set_offload_time<&Network::broadcast, &Offload::overhead>},
    {"broadcast.latency", set_offload_latency<&Network::broadcast>},
    {"broadcast.gap", set_offload_time<&Network::broadcast, &Offload::gap>},
});

Network default_network(std::string_view name) {
  Network network;
  set_name(network, name);
  network.packet_size = network.eager_limit = std::uint64_t{16} * 1024;
  network.within_node.latency = Curve(std::chrono::nanoseconds(200));
  network.within_node.bandwidth = 10e9;
  return network;
}

void apply(Network& network, const Setting& setting) {
  const auto key = std::ranges::find(keys, setting.key, &Key::name);
  if (key == keys.end()) {
    std::array<std::string_view, keys.size()> names;
    std::ranges::transform(keys, names.begin(), &Key::name);
    throw std::runtime_error(text(setting.place, ": unknown key '", setting.key, "'; ", suggest(setting.key, names)));
  }
  blaming(setting.place, setting.key, [&] { key->apply(network, setting); });
}

}  // namespace

Network build_network(const std::string& source, const std::vector<Setting>& settings) {
  Network network = default_network(source);
  for (const Setting& setting : settings) apply(network, setting);

  const auto given = [&](std::string_view key) { return std::ranges::count(settings, key, &Setting::key) != 0; };
  for (const std::string_view key : {"latency", "bandwidth"}) {
    if (!given(key)) throw std::runtime_error(text(source, ": the key '", key, "' is missing"));
  }
  const Path& path = network.between_nodes;
  if (given("cell_size") != given("cell_payload") || path.cell_size < path.cell_payload) {
    throw std::runtime_error(text(source, ": cells need both cell_payload and a cell_size that is no smaller"));
  }
  return network;
}

}  // namespace weft::sim
