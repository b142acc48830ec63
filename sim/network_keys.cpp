#include "sim/network_keys.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "platform/letter_case.hpp"
#include "sim/arena.hpp"
#include "sim/quantity.hpp"
#include "sim/topology_keys.hpp"

namespace weft::sim {
namespace {

Curve read_curve(const Setting& setting) {
  if (setting.kind == Setting::Kind::value) return Curve(setting.read(parse_time));
  const std::string pairs = R"(a list holds pairs such as ["1 KiB", "2 us"])";
  if (setting.items.empty()) setting.refuse(pairs);
  if (setting.items.size() > Curve::max_points) {
    setting.refuse(text("has ", setting.items.size(), " points; the limit is ", Curve::max_points));
  }
  Curve curve;
  std::uint64_t least = 0;
  for (const Setting& point : setting.items) {
    if (point.kind != Setting::Kind::list || point.items.size() != 2) point.refuse(pairs);
    const std::uint64_t bytes = point.items[0].read(parse_size);
    if (bytes < least) point.refuse(text("sizes must rise, but '", point.items[0].value, "' does not"));
    curve.add(bytes, point.items[1].read(parse_time));
    least = bytes + 1;
  }
  return curve;
}

Curve read_rising_curve(const Setting& setting) {
  const Curve curve = read_curve(setting);
  if (!std::ranges::is_sorted(curve.points(), {}, &Curve::Point::time)) setting.refuse("its times must not fall");
  if (curve.points().size() == 1 && curve.least() != Time(0)) {
    setting.refuse(R"(takes 0 s, or two pairs or more, as in [["0 B", "0 s"], ["1 MiB", "50 us"]])");
  }
  return curve;
}

std::uint64_t read_size(const Setting& setting, std::uint64_t least) {
  const std::uint64_t bytes = setting.read(parse_size);
  if (bytes >= least && bytes <= Arena::max_block) return bytes;
  setting.refuse(
      text('\'', setting.value, "' is not from ", format_size(least), " to ", format_size(Arena::max_block)));
}

bool read_truth(const Setting& setting) {
  const std::string written = lower_case(setting.single());
  if (written != "true" && written != "false") setting.refuse(text('\'', setting.value, "' is not true or false"));
  return written == "true";
}

void set_name(Network& network, std::string_view name) {
  network.name = {};
  name.copy(network.name.data(), network.name.size() - 1);
}

template <auto Part, auto Field, auto Read>
void set(Network& network, const Setting& setting) {
  network.*Part.*Field = Read(setting);
}

template <auto Parse>
auto parsed(const Setting& setting) {
  return setting.read(Parse);
}

template <std::uint64_t Least>
std::uint64_t size_from(const Setting& setting) {
  return read_size(setting, Least);
}

// Read once all the other keys are known.
void later(Network& /*network*/, const Setting& /*setting*/) {}

struct Key {
  std::string_view name;
  void (*apply)(Network&, const Setting&);
};

constexpr auto between = &Network::between_nodes;
constexpr auto within = &Network::within_node;
constexpr auto dma = &Network::remote_dma;
constexpr auto atomics = &Network::atomics;
constexpr auto broadcast = &Network::broadcast;

// Users' files outlive releases: keys may be added, but none may go or change its meaning or its default.
constexpr auto keys = std::to_array<Key>({
    {"name", [](Network& n, const Setting& s) { set_name(n, s.single()); }},
    {"description", [](Network&, const Setting& s) { s.single(); }},
    {"topology", [](Network& n, const Setting& s) { n.topology = s.read(parse_topology); }},
    {"oversubscription", later},
    {"switch_latency", [](Network& n, const Setting& s) { n.switch_latency = s.read(parse_time); }},
    {"adapter_gap", [](Network& n, const Setting& s) { n.adapter_gap = s.read(parse_time); }},
    {"packet_size", [](Network& n, const Setting& s) { n.packet_size = read_size(s, 4096); }},
    {"eager_limit", [](Network& n, const Setting& s) { n.eager_limit = s.read(parse_size); }},
    {"latency", set<between, &Path::latency, read_curve>},
    {"bandwidth", set<between, &Path::bandwidth, parsed<parse_rate>>},
    {"send_overhead", set<between, &Path::send_overhead, read_curve>},
    {"receive_overhead", set<between, &Path::receive_overhead, read_curve>},
    {"gap", set<between, &Path::gap, read_curve>},
    {"stream_delay", set<between, &Path::stream_delay, read_rising_curve>},
    {"framing", set<between, &Path::framing, size_from<0>>},
    {"frame_payload", set<between, &Path::frame_payload, size_from<1>>},
    {"frame_overhead", set<between, &Path::frame_overhead, size_from<0>>},
    {"cell_payload", set<between, &Path::cell_payload, size_from<1>>},
    {"cell_size", set<between, &Path::cell_size, size_from<1>>},
    {"node.latency", set<within, &Path::latency, read_curve>},
    {"node.bandwidth", set<within, &Path::bandwidth, parsed<parse_rate>>},
    {"node.send_overhead", set<within, &Path::send_overhead, read_curve>},
    {"node.receive_overhead", set<within, &Path::receive_overhead, read_curve>},
    {"node.gap", set<within, &Path::gap, read_curve>},
    {"node.framing", set<within, &Path::framing, size_from<0>>},
    {"node.stream_delay", set<within, &Path::stream_delay, read_rising_curve>},
    {"node.memory_bandwidth", [](Network& n, const Setting& s) { n.memory_bandwidth = s.read(parse_rate); }},
    {"node.speed", [](Network& n, const Setting& s) { n.node_speed = s.read(parse_speed); }},
    {"remote_dma.enabled", set<dma, &Offload::present, read_truth>},
    {"remote_dma.overhead", set<dma, &Offload::overhead, parsed<parse_time>>},
    {"remote_dma.latency", set<dma, &Offload::latency, read_curve>},
    {"remote_dma.gap", set<dma, &Offload::gap, parsed<parse_time>>},
    {"atomics.enabled", set<atomics, &Offload::present, read_truth>},
    {"atomics.overhead", set<atomics, &Offload::overhead, parsed<parse_time>>},
    {"atomics.latency", set<atomics, &Offload::latency, read_curve>},
    {"atomics.gap", set<atomics, &Offload::gap, parsed<parse_time>>},
    {"broadcast.enabled", set<broadcast, &Offload::present, read_truth>},
    {"broadcast.overhead", set<broadcast, &Offload::overhead, parsed<parse_time>>},
    {"broadcast.latency", set<broadcast, &Offload::latency, read_curve>},
    {"broadcast.gap", set<broadcast, &Offload::gap, parsed<parse_time>>},
    {"graph.nodes", later},
    {"graph.switches", later},
    {"graph.buses", later},
    {"graph.links", later},
});

// A table without keys changes nothing, but its name must be one of ours.
void check_empty_table(const Setting& table) {
  if (std::ranges::any_of(keys, [&](const Key& key) { return key.name.starts_with(table.key + '.'); })) return;
  table.refuse("is no table; the tables are node, remote_dma, atomics, broadcast and graph");
}

// The rules that span several keys.
class Builder {
 public:
  Builder(const std::string& source, const std::vector<Setting>& settings, Network& network)
      : source_(source), settings_(settings), network_(network) {}

  void check_wire() const {
    for (const std::string_view key : {"latency", "bandwidth"}) {
      if (find(key) == nullptr) throw std::runtime_error(text(source_, ": the key '", key, "' is missing"));
    }
    check_pair("cell_payload", "cell_size");
    check_pair("frame_payload", "frame_overhead");
    if (network_.between_nodes.cell_size < network_.between_nodes.cell_payload) {
      find("cell_size")->refuse("is smaller than cell_payload");
    }
  }

  // To give an ability's cost is to give the ability.
  void enable_offloads() {
    const auto enable = [&](Offload& offload, const std::string& table) {
      if (find(table + "enabled") == nullptr) offload.present = find_in(table) != nullptr;
    };
    enable(network_.remote_dma, "remote_dma.");
    enable(network_.atomics, "atomics.");
    enable(network_.broadcast, "broadcast.");
    if (network_.atomics.present && find_in("remote_dma.") == nullptr) find_in("atomics.")->refuse("needs remote_dma");
    if (network_.remote_dma.present || !network_.atomics.present) return;
    // Switching remote DMA off takes along the atomics that a file describes, but not those asked for in the same
    // breath.
    const Setting* asked = find_in("atomics.");
    if (!asked->is_override()) asked = find("remote_dma.enabled")->is_override() ? nullptr : find("atomics.enabled");
    if (asked != nullptr) asked->refuse("needs remote_dma, but remote_dma.enabled is false");
    network_.atomics.present = false;
  }

  void finish_topology() {
    Topology& topology = network_.topology;
    const Setting* shape = find("topology");
    if (shape == nullptr && find_in("graph.") != nullptr) topology.shape = Topology::Shape::graph;
    if (const Setting* ratio = find("oversubscription")) {
      topology.oversubscription = ratio->read(parse_oversubscription);
      // The command line may try another topology on a file's fat tree.
      const bool is_replaced = shape != nullptr && shape->is_override() && !ratio->is_override();
      if (topology.oversubscription != 1 && topology.shape != Topology::Shape::fat_tree && !is_replaced) {
        ratio->refuse("needs a topology such as fat-tree:18");
      }
    }
    if (topology.shape == Topology::Shape::graph) {
      const GraphLists lists{find("graph.nodes"), find("graph.switches"), find("graph.buses"), find("graph.links")};
      if (lists.nodes == nullptr) (shape != nullptr ? shape : find_in("graph."))->refuse("a graph needs graph.nodes");
      read_graph(lists, network_.between_nodes.bandwidth, network_.graph);
    } else if (const Setting* list = find_in("graph."); list != nullptr && !shape->is_override()) {
      list->refuse(text("needs the topology 'graph', not '", shape->value, '\''));
    }
  }

 private:
  template <class Test>
  const Setting* last_that(Test test) const {
    const auto found = std::find_if(settings_.rbegin(), settings_.rend(), test);
    return found == settings_.rend() ? nullptr : &*found;
  }
  const Setting* find(std::string_view key) const {
    return last_that([&](const Setting& setting) { return setting.key == key; });
  }
  const Setting* find_in(std::string_view table) const {
    return last_that([&](const Setting& setting) { return setting.key.starts_with(table); });
  }

  void check_pair(std::string_view one, std::string_view other) const {
    if (find(one) != nullptr && find(other) == nullptr) find(one)->refuse(text("needs ", other, " too"));
    if (find(other) != nullptr && find(one) == nullptr) find(other)->refuse(text("needs ", one, " too"));
  }

  const std::string& source_;
  const std::vector<Setting>& settings_;
  Network& network_;
};

}  // namespace

Network build_network(const std::string& source, const std::vector<Setting>& settings) {
  Network network;
  set_name(network, source);
  network.packet_size = network.eager_limit = std::uint64_t{16} * 1024;
  network.within_node.latency = Curve(std::chrono::nanoseconds(200));
  network.within_node.bandwidth = 10e9;
  for (const Setting& setting : settings) {
    if (setting.kind == Setting::Kind::table) {
      check_empty_table(setting);
    } else {
      find_key(keys, setting).apply(network, setting);
    }
  }

  Builder builder(source, settings, network);
  builder.check_wire();
  builder.enable_offloads();
  builder.finish_topology();
  return network;
}

}  // namespace weft::sim
