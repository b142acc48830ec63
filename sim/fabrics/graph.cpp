#include "sim/fabrics/graph.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "platform/text.hpp"

namespace weft::sim {
namespace {

// Each cable has two links. After those comes one for each vertex, which all that enter a bus share.
class GraphFabric final : public Fabric {
 public:
  GraphFabric(const Model& model, SharedArrays& arrays)
      : graph_(model.network.graph),
        switch_latency_(model.network.switch_latency),
        is_routed_(arrays.take<bool>(model.nodes())),
        first_cables_(arrays.take<std::uint16_t>(model.nodes() * graph_.vertex_count)) {}

  std::size_t links() const override { return 2 * graph_.cable_count + graph_.vertex_count; }

  std::string name_of(std::size_t link) const override {
    const auto name = [&](std::size_t vertex) { return graph_.vertices[vertex].name.data(); };
    if (link >= 2 * graph_.cable_count) return text("the bus ", name(link - 2 * graph_.cable_count));
    const auto& ends = graph_.cables[link / 2].ends;
    return text("from ", name(ends[link % 2]), " to ", name(ends[1 - link % 2]));
  }

  // After the first hop, `place` is one more than the vertex that the packet has reached.
  Hop hop(std::uint32_t from, std::uint32_t to, std::uint32_t& place) const override {
    const std::uint32_t here = place == 0 ? from : place - 1;
    const std::size_t index = first_cables_to(to)[here];
    const Graph::Cable& cable = graph_.cables[index];
    const std::size_t direction = cable.ends[0] == here ? 0 : 1;
    const std::uint32_t next = cable.ends[1 - direction];
    place = next + 1;
    Hop hop{.link = 2 * index + direction, .bandwidth = cable.bandwidth, .delay = cable.latency, .last = next == to};
    if (here != from && next != to) hop.delay += switch_latency_;
    if (graph_.vertices[next].is_bus) hop.link = 2 * graph_.cable_count + next;
    return hop;
  }

 private:
  // Found on first use, once for all ranks.
  std::span<std::uint16_t> first_cables_to(std::size_t node) const {
    const auto row = first_cables_.subspan(node * graph_.vertex_count, graph_.vertex_count);
    if (!is_routed_[node]) {
      std::ranges::transform(routes_to(graph_, node), row.begin(), &GraphRoute::first_cable);
      is_routed_[node] = true;
    }
    return row;
  }

  const Graph& graph_;
  Time switch_latency_;
  std::span<bool> is_routed_;
  std::span<std::uint16_t> first_cables_;
};

auto cost_of(const GraphRoute& route) { return std::tuple(route.cables, route.latency, -route.bandwidth); }

}  // namespace

// Each round settles the vertices that are one cable further away.
std::vector<GraphRoute> routes_to(const Graph& graph, std::size_t goal) {
  std::vector<GraphRoute> routes(graph.vertex_count);
  routes[goal] = {.cables = 0, .bandwidth = std::numeric_limits<double>::infinity()};
  bool has_grown = true;
  for (int distance = 0; std::exchange(has_grown, false); ++distance) {
    for (std::size_t link = 0; link < 2 * graph.cable_count; ++link) {
      const Graph::Cable& cable = graph.cables[link / 2];
      const GraphRoute& rest = routes[cable.ends[link % 2]];
      if (rest.cables != distance) continue;
      const GraphRoute way{distance + 1, rest.latency + cable.latency, std::min(rest.bandwidth, cable.bandwidth),
                           static_cast<std::uint16_t>(link / 2)};
      GraphRoute& best = routes[cable.ends[1 - link % 2]];
      if (cost_of(way) >= cost_of(best)) continue;
      best = way;
      has_grown = true;
    }
  }
  return routes;
}

std::unique_ptr<Fabric> make_graph(const Model& model, SharedArrays& arrays) {
  check_room(model.network.graph.node_count, model.nodes());
  return std::make_unique<GraphFabric>(model, arrays);
}

}  // namespace weft::sim
