// Routes, and where packets meet on them.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "platform/text.hpp"
#include "sim/links.hpp"
#include "sim/network_file.hpp"
#include "sim/port.hpp"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using Pairs = std::vector<std::pair<int, int>>;

// 1,000 bytes take 1 us on each link.
const std::string plain = "version = 1\nlatency = '0 s'\nbandwidth = '1 GB/s'\nswitch_latency = '10 ns'\n";

const std::string workstations = R"(
[graph]
switches = ["lab", "office"]
buses = ["coax"]
nodes = [{ name = "sgi", count = 2, speed = 2 }, { name = "server" }, { name = "sun", count = 4, speed = 0.5 }]
links = [
  { from = "sgi", to = "lab" },
  { from = "server", to = "office" },
  { from = "lab", to = "office", bandwidth = "100 MB/s", latency = "1 ms" },
  { from = "sun", to = "coax", bandwidth = "1 MB/s" },
  { from = "coax", to = "office", bandwidth = "1 MB/s" },
]
)";

struct Machine {
  Machine(const std::string& lines, int ranks, int ranks_per_node = 1)
      : model{.network = parse_network("test", plain + lines), .ranks = ranks, .ranks_per_node = ranks_per_node} {}

  // When the last of these packets of 1,000 bytes has arrived, from when they all start.
  Time exchange(const Pairs& pairs) {
    const Time start = now;
    std::vector<Transit> transits(pairs.size(), {.bytes = 1000});
    std::set<std::pair<Time, std::size_t>> events;
    for (std::size_t i = 0; i < pairs.size(); ++i) events.emplace(start, i);
    while (!events.empty()) {
      const auto [time, i] = events.extract(events.begin()).value();
      const Links::Progress next = links.cross(transits[i], pairs[i].first, pairs[i].second, time);
      if (!next.arrived) events.emplace(next.time, i);
      now = std::max(now, next.time);
    }
    return now - start;
  }

  std::string busiest() const { return links.loads(1).at(0).link; }

  Model model;
  SharedSpace space;
  SharedArrays arrays{space};
  Links links{model, arrays};
  Time now{};
};

Pairs shift(int count, int distance) {
  Pairs pairs;
  for (int from = 0; from < count; ++from) pairs.emplace_back(from, from + distance);
  return pairs;
}

TEST(Divisor, AgreesWithDivision) {
  std::mt19937 random(1);
  for (int i = 0; i < 100'000; ++i) {
    const auto divisor = std::max<std::uint32_t>(1, random() >> (1 + i % 31));
    const std::uint32_t multiple = 0x7FFFFFFF / divisor * divisor;
    for (const std::uint32_t dividend : {0U, multiple - 1, multiple, 0x7FFFFFFFU}) {
      ASSERT_EQ(dividend / Divisor(divisor), dividend / divisor);
      ASSERT_EQ(dividend % Divisor(divisor), dividend % divisor);
    }
  }
}

void check_routes(const std::string& lines, int nodes) {
  Machine machine(lines, nodes);
  const auto fabric = make_fabric(machine.model, machine.arrays);
  const int most_switches = machine.model.network.topology.for_nodes(nodes).further_switches(nodes);
  for (int pair = 0; pair < nodes * nodes; ++pair) {
    if (pair / nodes == pair % nodes) continue;
    std::set<std::size_t> route;
    std::uint32_t place = 0;
    Hop hop;
    while (!hop.last) {
      hop = fabric->hop(pair / nodes, pair % nodes, place);
      ASSERT_LT(hop.link, fabric->links());
      ASSERT_TRUE(route.insert(hop.link).second);
    }
    ASSERT_EQ(fabric->name_of(hop.link), text("to node", pair % nodes));
    ASSERT_LE(std::ssize(route), most_switches + 2);
  }
}

TEST(Topology, EveryRouteEndsAtItsNodeHoweverFullTheMachineIs) {
  for (const char* shape : {"'switch'", "'fat-tree:3'", "'fat-tree:3'\noversubscription = 2", "'torus'", "'torus:30'",
                            "'torus:5x1x2x3'", "'dragonfly'", "'dragonfly:2x3x2'"}) {
    for (const int nodes : {2, 3, 7, 10, 27, 28, 30}) {
      SCOPED_TRACE(text(shape, " on ", nodes));
      check_routes(text("topology = ", shape), nodes);
    }
  }
}

TEST(Topology, AJobThatDoesNotFitIsRefused) {
  EXPECT_NO_THROW(Machine("topology = 'torus:2x2'", 8, 2));
  EXPECT_THROW(Machine("topology = 'torus:2x2'", 5), std::runtime_error);
  EXPECT_THROW(Machine("topology = 'dragonfly:1x2x1'", 7), std::runtime_error);
  EXPECT_THROW(Machine(workstations, 8), std::runtime_error);
}

TEST(Topology, OversubscribedUplinksSlowOnlyWhatLeavesASwitch) {
  for (const auto& [ratio, time] :
       std::map<std::string, Time>{{"1", 1us}, {"2", 2us}, {"4", 4us}, {"'24:5'", 4900ns}}) {
    Machine machine("topology = 'fat-tree:12'\noversubscription = " + ratio, 24);
    EXPECT_EQ(machine.exchange(shift(6, 6)), 1us);
    Pairs twice = shift(12, 12);
    std::ranges::copy(shift(12, 12), std::back_inserter(twice));
    EXPECT_EQ(machine.exchange(twice), 2 * time + 20ns) << ratio;
  }
}

TEST(Topology, ABusCarriesOnePacketAtATime) {
  Machine machine("topology = 'bus'", 4);
  EXPECT_EQ(machine.exchange({{0, 1}, {1, 0}, {2, 3}}), 3us);
  EXPECT_EQ(machine.busiest(), "the bus");
}

TEST(Topology, ATorusGoesTheShorterWayRound) {
  Machine machine("topology = 'torus:4x8'", 32);
  EXPECT_EQ(machine.exchange({{0, 7}}), 1010ns);
  EXPECT_EQ(machine.exchange({{0, 24}}), 1010ns);
  EXPECT_EQ(machine.exchange({{0, 2 * 8 + 4}}), 1060ns);
  EXPECT_EQ(machine.exchange(shift(3, 3)), 3030ns);
  EXPECT_EQ(machine.busiest(), "from node0");
  machine.exchange(shift(3, 3));
  EXPECT_EQ(machine.busiest(), "from switch 2 to switch 3");
}

TEST(Topology, TwoGroupsOfAFullDragonflyShareOneLink) {
  Machine machine("topology = 'dragonfly:2x2x1'", 12);
  EXPECT_EQ(machine.exchange({{0, 1}}), 1us);
  EXPECT_EQ(machine.exchange({{0, 2}}), 1010ns);
  EXPECT_GE(machine.exchange(shift(4, 4)), 4us);
  EXPECT_EQ(machine.busiest(), "from group 0 to group 1");
}

TEST(Topology, AGraphHasUnlikeLinksAndNodes) {
  Machine machine(workstations, 7);
  EXPECT_EQ(machine.exchange({{0, 1}}), 1us);
  EXPECT_EQ(machine.exchange({{2, 0}}), 1ms + 10us + 10ns);
  EXPECT_EQ(machine.exchange({{0, 2}, {1, 2}}), 1ms + 20us + 10ns);
  EXPECT_EQ(machine.exchange({{3, 4}, {5, 6}}), 2ms);
  EXPECT_EQ(machine.busiest(), "the bus coax");
  EXPECT_EQ(machine.model.node_name(4), "sun1");
  EXPECT_EQ(machine.model.speed_of(1), 2);
  EXPECT_EQ(machine.model.speed_of(2), 1);
}

// A receiver that expected a wider window than its sender has would never reopen it.
TEST(Topology, BothEndsAgreeOnAWindowThatCoversTheirRoute) {
  const Machine machine(workstations, 7);
  for (int pair = 0; pair < 7 * 7; ++pair) {
    EXPECT_EQ(Port(machine.model, pair / 7).window(pair % 7), Port(machine.model, pair % 7).window(pair / 7));
  }
  EXPECT_GT(Port(machine.model, 0).window(2), 100'000U);
  EXPECT_LT(Port(machine.model, 0).window(3), 100'000U);
}

TEST(Node, ItsRanksShareItsMemory) {
  Machine machine("[node]\nbandwidth = '1 GB/s'\nmemory_bandwidth = '2 GB/s'", 8, 8);
  EXPECT_EQ(machine.exchange({{0, 1}}), 1us);
  EXPECT_EQ(machine.exchange(shift(4, 4)), 2500ns);
  EXPECT_EQ(machine.busiest(), "the memory of node0");
}

TEST(Node, ItsRanksShareItsAdaptersRateOfPackets) {
  Machine machine("adapter_gap = '5 us'", 8, 4);
  EXPECT_EQ(machine.exchange({{0, 4}, {4, 0}, {1, 2}}), 1us);
  machine.now += 5us;
  EXPECT_EQ(machine.exchange(shift(4, 4)), 16us);
  EXPECT_EQ(machine.busiest(), "the adapter of node0");
}

TEST(Path, EveryFrameHasItsOverhead) {
  const Machine machine("framing = '24 B'\nframe_payload = '1448 B'\nframe_overhead = '90 B'", 2);
  EXPECT_EQ(machine.model.network.between_nodes.wire_bytes(1424), 1538U);
  EXPECT_EQ(machine.model.network.between_nodes.wire_bytes(1425), 1629U);
}

TEST(Path, ALongStreamFallsBehindTheWireAndTheNextStartsAfresh) {
  const Machine machine("packet_size = '10 kB'\nstream_delay = [['20 kB', '0 s'], ['40 kB', '8 us']]", 2);
  Port port(machine.model, 0);
  const Packet piece{.destination = 1, .size = 10'000};
  const Time first = port.send(piece, 0s).start;
  for (const Time start : {10us, 24us, 38us, 50us}) EXPECT_EQ(port.send(piece, 0s).start - first, start);
  const Packet of_another{.destination = 1, .size = 10'000, .label = {std::byte{1}}};
  const Time again = port.send(of_another, 2ms).start;
  EXPECT_EQ(port.send(of_another, 2ms).start - again, 10us);
}

}  // namespace
}  // namespace weft::sim
