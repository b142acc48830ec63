#include "sim/links.hpp"

#include <algorithm>
#include <unordered_map>

#include "platform/text.hpp"

namespace weft::sim {

Links::Links(const Model& model, SharedArrays& arrays)
    : model_(model),
      ranks_per_node_(model.ranks_per_node),
      fabric_(make_fabric(model, arrays)),
      first_adapter_(fabric_->links()),
      first_memory_(first_adapter_ + model.nodes()),
      first_rank_link_(first_memory_ + model.nodes()),
      links_(arrays.take<Link>(first_rank_link_ + 2 * static_cast<std::size_t>(model.ranks))) {}

Time Links::Link::take(Time now, Time wire_time) {
  const Time start = std::max(now, free_at);
  free_at = std::min(start + wire_time, end_of_time);
  busy += free_at - start;
  return start;
}

// Switches cut through: a packet's head moves on as soon as it has the link, and it arrives with its tail. The delays
// of the route are all added at the end, so one call crosses every link up to the first that is busy.
Links::Progress Links::cross(Transit& transit, int from, int to, Time now) {
  const std::uint32_t from_node = from / ranks_per_node_;
  const std::uint32_t to_node = to / ranks_per_node_;
  const bool is_near = from_node == to_node;
  const bool is_new = transit.place == 0 && transit.tail == Time(0);
  if (is_new && !is_near && model_.ranks_per_node > 1 && model_.network.adapter_gap != Time(0)) {
    transit.tail = links_[first_adapter_ + from_node].take(now, model_.network.adapter_gap);
    if (transit.tail > now) return {.time = transit.tail};
  }
  const Path& path = is_near ? model_.network.within_node : model_.network.between_nodes;
  const std::uint64_t bytes = path.wire_bytes(transit.bytes);
  double bandwidth = 0;
  Time wire_time{};
  for (;;) {
    const Hop hop =
        is_near ? hop_within_node(from, to, transit.place) : fabric_->hop(from_node, to_node, transit.place);
    if (hop.bandwidth != bandwidth) {
      bandwidth = hop.bandwidth;
      wire_time = time_for(bytes, bandwidth);
    }
    Link& link = links_[hop.link];
    const Time start = link.take(now, wire_time);
    // A fast link cannot pass the tail on before a slow one has brought it.
    transit.tail = std::max(transit.tail, link.free_at);
    transit.delay = std::min(transit.delay + hop.delay, end_of_time);
    if (hop.last) return {.time = transit.tail + transit.delay, .arrived = true};
    if (start > now) return {.time = start};
  }
}

// It books all its links at once.
std::vector<Time> Links::cross_to_all(std::uint64_t bytes, int from, std::span<const int> to, Time now) {
  const std::uint64_t wire_bytes = model_.network.between_nodes.wire_bytes(bytes);
  std::unordered_map<std::size_t, Time> starts;
  std::vector<Time> arrivals;
  for (const int rank : to) {
    Transit transit;
    Time head = now;
    for (Hop hop; !hop.last;) {
      hop = fabric_->hop(from / ranks_per_node_, rank / ranks_per_node_, transit.place);
      Link& link = links_[hop.link];
      if (!starts.contains(hop.link)) starts[hop.link] = link.take(head, time_for(wire_bytes, hop.bandwidth));
      head = std::max(head, starts[hop.link]);
      transit.tail = std::max(transit.tail, link.free_at);
      transit.delay = std::min(transit.delay + hop.delay, end_of_time);
    }
    arrivals.push_back(transit.tail + transit.delay);
  }
  return arrivals;
}

// A rank copies one packet out and one packet in at a time.
Hop Links::hop_within_node(int from, int to, std::uint32_t& place) const {
  const Network& network = model_.network;
  const auto way_out = [&](int rank) { return first_rank_link_ + 2 * static_cast<std::size_t>(rank); };
  const std::uint32_t step = place++;
  if (step == 0) return {.link = way_out(from), .bandwidth = network.within_node.bandwidth};
  if (step == 1 && network.memory_bandwidth != 0) {
    return {.link = first_memory_ + from / ranks_per_node_, .bandwidth = network.memory_bandwidth};
  }
  return {.link = way_out(to) + 1, .bandwidth = network.within_node.bandwidth, .last = true};
}

std::vector<LinkLoad> Links::loads(std::size_t named) const {
  std::vector<std::size_t> used;
  for (std::size_t link = 0; link < links_.size(); ++link) {
    if (links_[link].busy > Time(0)) used.push_back(link);
  }
  std::ranges::sort(used, {}, [&](std::size_t link) { return std::pair(-links_[link].busy, link); });
  std::vector<LinkLoad> loads;
  loads.reserve(used.size());
  for (const std::size_t link : used) loads.push_back({loads.size() < named ? name_of(link) : "", links_[link].busy});
  return loads;
}

std::string Links::name_of(std::size_t link) const {
  if (link < first_adapter_) return fabric_->name_of(link);
  if (link < first_memory_) return text("the adapter of ", model_.node_name(static_cast<int>(link - first_adapter_)));
  if (link < first_rank_link_) return text("the memory of ", model_.node_name(static_cast<int>(link - first_memory_)));
  const std::size_t index = link - first_rank_link_;
  return text(index % 2 == 0 ? "from rank " : "to rank ", index / 2, " within its node");
}

}  // namespace weft::sim
