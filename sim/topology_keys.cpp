#include "sim/topology_keys.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <span>

#include "platform/letter_case.hpp"
#include "sim/fabrics/graph.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

using enum Topology::Shape;

struct ShapeName {
  std::string_view name;
  Topology::Shape shape;
  std::string_view needs = "no sizes";
  std::size_t least_sizes = 0;
  std::size_t most_sizes = 0;
  int least = 1;
  int most = 1;
};

constexpr int most_torus_switches = 1 << 20;

constexpr auto shape_names = std::to_array<ShapeName>({
    {"switch", one_switch},
    {"bus", bus},
    {"fat-tree", fat_tree, "a whole arity from 2 to 65536, as in fat-tree:4", 1, 1, 2, 65'536},
    {"torus", torus, "up to 6 sides that hold at most 1048576 nodes, as in torus:8x8", 1, Topology::max_sizes, 1,
     most_torus_switches},
    {"dragonfly", dragonfly,
     "a switch's nodes, a group's switches and a switch's links to other groups, each from 1 to 256, as in "
     "dragonfly:4x8x4",
     3, 3, 1, 256},
    {"graph", graph},
});

bool read_sizes(std::string_view written, const ShapeName& form, Topology& topology) {
  double product = 1;
  for (const auto part : std::views::split(written, 'x')) {
    const std::optional<int> size =
        parse_count(trim(std::string_view(part.begin(), part.end())), form.least, form.most);
    if (!size || topology.size_count == form.most_sizes) return false;
    topology.sizes[topology.size_count++] = *size;
    product *= *size;
  }
  return topology.size_count >= form.least_sizes && (form.shape != torus || product <= most_torus_switches);
}

// One table of a list, whose keys are known.
class Entry {
 public:
  struct Key {
    std::string name;
  };

  Entry(const Setting& table, std::initializer_list<std::string_view> names, std::string_view example) : table_(table) {
    if (table.kind != Setting::Kind::table) table.refuse(text("holds tables such as ", example));
    std::vector<Key> keys;
    for (const std::string_view name : names) keys.push_back({key_of(name)});
    for (const Setting& field : table.items) find_key(keys, field);
  }

  const Setting* find(std::string_view name) const {
    const auto field = std::ranges::find(table_.items, key_of(name), &Setting::key);
    return field == table_.items.end() ? nullptr : &*field;
  }

  const Setting& get(std::string_view name) const {
    const Setting* field = find(name);
    if (field == nullptr) table_.refuse(text("the key '", name, "' is missing"));
    return *field;
  }

  template <class Parse, class Value>
  Value read(std::string_view name, Parse parse, Value otherwise) const {
    const Setting* field = find(name);
    return field == nullptr ? otherwise : field->read(parse);
  }

 private:
  std::string key_of(std::string_view name) const { return text(table_.key, '.', name); }

  const Setting& table_;
};

std::span<const Setting> items_of(const Setting* list) {
  if (list == nullptr) return {};
  if (list->kind != Setting::Kind::list) list->refuse("takes a list in [ ]");
  return list->items;
}

int parse_node_count(std::string_view written) {
  const std::optional<int> count = parse_count(written, 1, Graph::max_vertices);
  if (!count)
    throw std::invalid_argument(text('\'', written, "' is not a whole number from 1 to ", Graph::max_vertices));
  return *count;
}

class GraphReader {
 public:
  explicit GraphReader(Graph& graph) : graph_(graph) {}

  // Several alike are named by a number after their group's name.
  void add_nodes(const Setting& table) {
    const Entry entry(table, {"name", "count", "speed"}, R"({ name = "sun", count = 4 })");
    const Setting& name = entry.get("name");
    const Graph::Vertex kind{.speed = entry.read("speed", parse_speed, 1.0)};
    const int count = entry.read("count", parse_node_count, 0);
    if (count == 0) {
      add_vertex(name, name.single(), kind);
    } else {
      add_name(name, name.single(), count);
    }
    for (int i = 0; i < count; ++i) add_vertex(name, text(name.single(), i), kind);
    graph_.node_count = static_cast<int>(graph_.vertex_count);
  }

  void add_vertex(const Setting& origin, const std::string& name, Graph::Vertex vertex) {
    if (name.empty() || name.size() >= vertex.name.size()) {
      origin.refuse(text('\'', name, "' is not a name of 1 to ", vertex.name.size() - 1, " bytes"));
    }
    if (graph_.vertex_count == Graph::max_vertices) {
      origin.refuse(text("a graph has at most ", Graph::max_vertices, " nodes, switches and buses"));
    }
    add_name(origin, name, 1);
    name.copy(vertex.name.data(), name.size());
    graph_.vertices[graph_.vertex_count++] = vertex;
    origins_.push_back(&origin);
  }

  // Each member of a group gets a cable of its own.
  void add_cables(const Setting& table, double bandwidth) {
    const Entry entry(table, {"from", "to", "bandwidth", "latency"}, R"({ from = "sun", to = "lab" })");
    Graph::Cable cable{.bandwidth = entry.read("bandwidth", parse_rate, bandwidth),
                       .latency = entry.read("latency", parse_time, Time(0))};
    const std::size_t before = graph_.cable_count;
    for (const std::uint16_t from : named(entry.get("from"))) {
      for (const std::uint16_t to : named(entry.get("to"))) {
        if (from == to) continue;
        if (graph_.cable_count == Graph::max_cables)
          table.refuse(text("a graph has at most ", Graph::max_cables, " links"));
        cable.ends = {from, to};
        graph_.cables[graph_.cable_count++] = cable;
      }
    }
    if (graph_.cable_count == before) table.refuse(text('\'', entry.get("to").value, "' is joined to itself"));
  }

  void check_connected() const {
    const std::vector<GraphRoute> routes = routes_to(graph_, 0);
    const auto lost = std::ranges::find(routes, GraphRoute::unreachable, &GraphRoute::cables);
    if (lost == routes.end()) return;
    const auto vertex = static_cast<std::size_t>(lost - routes.begin());
    origins_[vertex]->refuse(text("the graph is disconnected: no links lead from '",
                                  graph_.vertices[vertex].name.data(), "' to '", graph_.vertices[0].name.data(), '\''));
  }

 private:
  using Vertices = std::ranges::iota_view<std::uint16_t, std::uint16_t>;

  // For the next `count` vertices.
  void add_name(const Setting& origin, const std::string& name, int count) {
    const auto first = static_cast<std::uint16_t>(graph_.vertex_count);
    if (!names_.try_emplace(lower_case(name), first, static_cast<std::uint16_t>(first + count)).second) {
      origin.refuse(text("the name '", name, "' is used twice"));
    }
  }

  Vertices named(const Setting& end) const {
    const auto found = names_.find(lower_case(end.single()));
    if (found != names_.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(names_.size());
    for (const auto& entry : names_) names.push_back(entry.first);
    end.refuse(text("no node, switch or bus is named '", end.value, "'; ", suggest(end.value, names)));
  }

  Graph& graph_;
  std::map<std::string, Vertices> names_;
  std::vector<const Setting*> origins_;  // of each vertex
};

}  // namespace

Topology parse_topology(std::string_view written) {
  const std::string lower = lower_case(written);
  const std::size_t colon = lower.find(':');
  const std::string_view name = trim(std::string_view(lower).substr(0, colon));
  const auto form = std::ranges::find(shape_names, name, &ShapeName::name);
  if (form == shape_names.end()) {
    std::array<std::string_view, shape_names.size()> names;
    std::ranges::transform(shape_names, names.begin(), &ShapeName::name);
    throw std::invalid_argument(text('\'', written, "' is unknown; ", suggest(name, names)));
  }
  Topology topology{.shape = form->shape};
  if (colon != std::string::npos && !read_sizes(std::string_view(lower).substr(colon + 1), *form, topology)) {
    throw std::invalid_argument(text('\'', written, "' needs ", form->needs));
  }
  return topology;
}

double parse_oversubscription(std::string_view written) {
  const std::size_t colon = written.find(':');
  const double down = parse_number(trim(written.substr(0, colon))).value_or(0);
  const double up = colon == std::string_view::npos ? 1 : parse_number(trim(written.substr(colon + 1))).value_or(0);
  if (up > 0 && down >= up && down <= 65'536 * up) return down / up;
  throw std::invalid_argument(text('\'', written, "' is not a ratio from 1 to 65536, such as 2 or \"3:2\""));
}

void read_graph(const GraphLists& lists, double bandwidth, Graph& graph) {
  GraphReader reader(graph);
  for (const Setting& table : items_of(lists.nodes)) reader.add_nodes(table);
  if (graph.node_count == 0) lists.nodes->refuse("a graph needs at least one node");
  for (const Setting& name : items_of(lists.switches)) reader.add_vertex(name, name.single(), {});
  for (const Setting& name : items_of(lists.buses)) reader.add_vertex(name, name.single(), {.is_bus = true});
  for (const Setting& table : items_of(lists.links)) reader.add_cables(table, bandwidth);
  reader.check_connected();
}

}  // namespace weft::sim
