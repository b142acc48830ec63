// What users write: network files, --net and --compute.
#include "sim/network_file.hpp"

#include <filesystem>
#include <fstream>

#include "platform/environment.hpp"
#include "platform/text.hpp"
#include "sim/quantity.hpp"
#include "tests/sim/threaded_job.hpp"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

class NetworkFile : public testing::Test {
 protected:
  ~NetworkFile() override { std::filesystem::remove(path_); }

  Network load(const std::string& content, const std::string& overrides = "") {
    std::ofstream(path_, std::ios::binary) << content;
    return load_network(name_ + overrides);
  }

  // The message, from just after the file's name.
  std::string refusal(const std::string& content) {
    const std::string message = message_of([&] { load(content); });
    return message.starts_with(name_) ? message.substr(name_.size()) : "no file name in: " + message;
  }

  const std::string least_ = "version = 1\nlatency = \"2 us\"\nbandwidth = \"8 Gbit/s\"\n";

 private:
  std::string name_ = text("r\u00e9seau, n\u00b0 ", process_id(), ".toml");
  std::filesystem::path path_ = std::u8string(name_.begin(), name_.end());
};

TEST_F(NetworkFile, RefusesADeepKeyButNotDotsElsewhere) {
  std::string key = "a";
  for (int part = 0; part < 20'000; ++part) key += part % 2 == 0 ? ".a" : R"(."=\"")";
  for (const std::string& line : {key + " = 1", '[' + key + ']', R"(x = {y = """a"""", )" + key + " = 1}"}) {
    EXPECT_TRUE(refusal(least_ + line).starts_with(":4: too many dots"));
  }
  EXPECT_NO_THROW(load(least_ + "# it's ......\ndescription = '''\n'......'''\nname = \"......\""));
}

TEST_F(NetworkFile, ChecksTheNameOfAnEmptyTable) {
  for (const char* table : {"[nodes]", "[topology]", "[node.gaps]", "gap = {}"}) {
    const std::string message = refusal(least_ + table);
    EXPECT_TRUE(message.starts_with(":4: ") && message.find("is no table") != std::string::npos) << message;
  }
  EXPECT_FALSE(load(least_ + "[node]\n[graph]\n[broadcast]").broadcast.present);
}

TEST_F(NetworkFile, RefusesAtomicsThatAreAskedForWithoutRemoteDma) {
  const std::string cause = "remote_dma.enabled is false";
  EXPECT_TRUE(refusal(least_ + "atomics.enabled = true\nremote_dma.enabled = false").ends_with(cause));
  EXPECT_TRUE(
      message_of([] { load_network("ib-edr,atomics.enabled=true,remote_dma.enabled=false"); }).ends_with(cause));
  EXPECT_FALSE(load_network("ideal,remote_dma.enabled=false").atomics.present);
}

// Files that users have written rely on these defaults.
TEST_F(NetworkFile, NeedsOnlyLatencyAndBandwidth) {
  const Network network = load(least_);
  EXPECT_EQ(network.between_nodes.one_way(1000), 3us);
  EXPECT_EQ(network.between_nodes.gap.at(0), 0us);
  EXPECT_EQ(network.within_node.one_way(1000), 300ns);
  EXPECT_EQ(network.topology.shape, Topology::Shape::one_switch);
  EXPECT_EQ(network.packet_size, 16'384U);
  EXPECT_EQ(network.eager_limit, 16'384U);
}

TEST_F(NetworkFile, ReadsTheSameAfterNotepad) {
  const Network network = load(
      "\xEF\xBB\xBFversion = 1\r\nbandwidth = \"1 GB/s\" # wire\r\nlatency = [\r\n  [\"0 B\", \"1 \u00b5s\"],\r\n"
      "  [\"1 KiB\", \"3 us\"],\r\n]\r\n\r\n[node]\r\ngap = \"7 ns\"");
  EXPECT_EQ(network.between_nodes.latency.at(512), 2us);
  EXPECT_EQ(network.within_node.gap.at(0), 7ns);
}

TEST_F(NetworkFile, TheCommandLineOverridesIt) {
  const Network network = load(least_, ",latency=5us,topology=fat-tree:8,node.latency=1ns");
  EXPECT_EQ(network.between_nodes.one_way(1000), 6us);
  EXPECT_EQ(network.topology.sizes[0], 8);
  EXPECT_EQ(network.within_node.latency.at(0), 1ns);
}

TEST_F(NetworkFile, ABadLineIsNamedWithItsCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"gapp = \"1 us\"", ":4: unknown key 'gapp'; did you mean 'gap'?"},
      {"[nodes]\ngap = \"1 us\"", ":5: unknown key 'nodes.gap'; did you mean 'node.gap'?"},
      {"gap = 5", ":4: gap: '5' has no unit; use one of ps, ns, us, ms, s"},
      {"gap = \"5 MB\"", ":4: gap: '5 MB' has an unknown unit; use one of ps, ns, us, ms, s"},
      {"gap = \"-5 us\"", ":4: gap: '-5 us' is negative"},
      {"gap = \"nan us\"", ":4: gap: 'nan us' is not a number with a unit"},
      {"gap = \"1e9 s\"", ":4: gap: '1e9 s' is over the limit of an hour"},
      {"gap = \"1,5 us\"", ":4: gap: '1,5 us' has a comma; write decimals with a point, and thousands without a mark"},
      {"gap = [\n['0 B', '1 us'],\n['1 KiB', '2'],\n]", ":6: gap: '2' has no unit; use one of ps, ns, us, ms, s"},
      {"gap = [\n['2 B', '1 us'],\n['2 B', '2 us'],\n]", ":6: gap: sizes must rise, but '2 B' does not"},
      {"gap = ['1 us']", R"(:4: gap: a list holds pairs such as ["1 KiB", "2 us"])"},
      {"framing = [['0 B', '1 us']]", ":4: framing: takes one value, not a list"},
      {"packet_size = '1 KiB'", ":4: packet_size: '1 KiB' is not from 4 KiB to 1 MiB"},
      {"node.bandwidth = '0 MB/s'", ":4: node.bandwidth: '0 MB/s' is under the limit of 1 B/s"},
      {"topology = 'ring'",
       ":4: topology: 'ring' is unknown; choose from switch, bus, fat-tree, torus, dragonfly, graph"},
      {"topology = 'fat-tree:1'", ":4: topology: 'fat-tree:1' needs a whole arity from 2 to 65536, as in fat-tree:4"},
      {"topology = 'torus:8x'",
       ":4: topology: 'torus:8x' needs up to 6 sides that hold at most 1048576 nodes, as in torus:8x8"},
      {"topology = 'bus:2'", ":4: topology: 'bus:2' needs no sizes"},
      {"topology = 'graph'", ":4: topology: a graph needs graph.nodes"},
      {"oversubscription = 2", ":4: oversubscription: needs a topology such as fat-tree:18"},
      {"oversubscription = '1:2'", R"(:4: oversubscription: '1:2' is not a ratio from 1 to 65536, such as 2 or "3:2")"},
      {"cell_size = '53 B'", ":4: cell_size: needs cell_payload too"},
      {"cell_size = '5 B'\ncell_payload = '48 B'", ":4: cell_size: is smaller than cell_payload"},
      {"stream_delay = [['0 B', '2 us'], ['1 MiB', '1 us']]", ":4: stream_delay: its times must not fall"},
      {"node.speed = -1", ":4: node.speed: '-1' is not a number from 0.000001 to 1000000"},
      {"atomics.gap = '1 us'", ":4: atomics.gap: needs remote_dma"},
      {"gap = '1 us'\nGAP = '2 us'", ":4: gap: is given twice"},
  };
  for (const auto& [line, message] : cases) EXPECT_EQ(refusal(least_ + line), message);
}

TEST_F(NetworkFile, ABadGraphIsNamedWithItsCause) {
  const std::string nodes =
      "[graph]\nswitches = ['lab']\nnodes = [\n{ name = 'sun', count = 2 },\n{ name = 'sgi' },\n]\n";
  const std::pair<const char*, const char*> cases[] = {
      {"links = [{ from = 'sun', to = 'lab' }]",
       ":8: graph.nodes.name: the graph is disconnected: no links lead from 'sgi' to 'sun0'"},
      {"links = [{ from = 'sgi', to = 'lap' }]",
       ":10: graph.links.to: no node, switch or bus is named 'lap'; did you mean 'lab'?"},
      {"links = [{ from = 'sgi' }]", ":10: graph.links: the key 'to' is missing"},
      {"links = [{ from = 'sgi', to = 'sgi' }]", ":10: graph.links: 'sgi' is joined to itself"},
      {"links = [{ form = 'sgi' }]", ":10: unknown key 'graph.links.form'; did you mean 'graph.links.from'?"},
      {"[[graph.links]]\nfrom = 'sgi'\nto = 'lab'\nlatency = '-1 s'", ":13: graph.links.latency: '-1 s' is negative"},
      {"links = ['sgi']", R"(:10: graph.links: holds tables such as { from = "sun", to = "lab" })"},
      {"buses = ['Sun1']", ":10: graph.buses: the name 'Sun1' is used twice"},
      {"buses = 'coax'", ":10: graph.buses: takes a list in [ ]"},
  };
  for (const auto& [line, message] : cases) EXPECT_EQ(refusal(least_ + nodes + line), message);
}

TEST_F(NetworkFile, ACostGivesTheAbilityUnlessItIsTurnedOff) {
  const std::string file = least_ + "remote_dma.overhead = '1 us'\natomics.enabled = true";
  EXPECT_TRUE(load(file).remote_dma.present);
  EXPECT_TRUE(load(file).atomics.present);
  EXPECT_FALSE(load(file).broadcast.present);
  EXPECT_FALSE(load(file, ",remote_dma.enabled=false").atomics.present);
}

TEST_F(NetworkFile, ReadsUtf16InEitherByteOrder) {
  std::string little;
  std::string big;
  for (const char16_t unit :
       std::u16string(u"\ufeffversion = 1\r\nlatency = '2 \u00b5s'\r\nbandwidth = '1 GB/s'\r\n")) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  EXPECT_EQ(load(little).between_nodes.one_way(1000), 3us);
  EXPECT_EQ(load(big).between_nodes.one_way(1000), 3us);
}

TEST_F(NetworkFile, LetterCaseMattersOnlyForBitsAndBytes) {
  const Network network = load("Version = 1\nLATENCY = '2 US'\nBandwidth = '8 GBit/s'\nTopology = 'Torus:4X4'");
  EXPECT_EQ(network.between_nodes.one_way(1000), 3us);
  EXPECT_EQ(network.topology.size_count, 2U);
  EXPECT_EQ(parse_rate("8 gb/s"), parse_rate("1 gB/s"));
  EXPECT_THROW(parse_rate("1 GBps"), std::invalid_argument);
}

TEST_F(NetworkFile, BadTomlIsOneLine) {
  const std::string message = refusal(least_ + "gap = 5 us\n");
  EXPECT_TRUE(message.starts_with(":4: ")) << message;
  EXPECT_EQ(message.find('\n'), std::string::npos);
}

TEST_F(NetworkFile, WhatIsMissingIsNamed) {
  EXPECT_EQ(refusal(""), ": a network file starts with 'version = 1'");
  EXPECT_EQ(refusal("version = 1\nlatency = '1 us'"), ": the key 'bandwidth' is missing");
}

TEST_F(NetworkFile, ANewerFormatIsRefusedBeforeItsKeys) {
  EXPECT_EQ(refusal("colour = 'red'\nversion = 2"),
            ":2: Weft MPI " WEFT_VERSION " reads only 'version = 1' of the network format");
}

TEST(NetOption, EveryBuiltInLoadsUnderItsOwnName) {
  ASSERT_FALSE(built_in_networks().empty());
  for (const BuiltInNetwork& built_in : built_in_networks()) {
    EXPECT_EQ(load_network(built_in.name).name.data(), built_in.name);
  }
}

TEST(NetOption, MistakesGetOneHelpfulLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"ib_edr", "unknown network 'ib_edr', and no file has that name; did you mean 'ib-edr'?"},
      {"atm,latancy=5us", "--net: unknown key 'latancy'; did you mean 'latency'?"},
      {"atm,latency=5", "--net: latency: '5' has no unit; use one of ps, ns, us, ms, s"},
      {"atm,latency", "--net: 'latency' is not key=value, as in latency=5us"},
      {"atm,", "--net: '' is not key=value, as in latency=5us"},
  };
  for (const auto& mistake : cases) EXPECT_EQ(message_of([&] { load_network(mistake.first); }), mistake.second);
}

TEST(ComputeOption, RefusesAllButItsThreeForms) {
  const SharedSpace space;
  for (const char* bad : {"", "on", "measured:", "measured:0", "measured:-2", "measured:2x", "off:2"}) {
    const std::string message = message_of([&] { const Simulation simulation("atm", bad, 2, 1, space); });
    EXPECT_TRUE(message.starts_with("--compute takes") && message.ends_with(text('\'', bad, '\''))) << message;
  }
}

TEST(Quantity, UnitsAreDecimalOrBinaryAsWritten) {
  EXPECT_EQ(parse_size("2 kB"), 2000U);
  EXPECT_EQ(parse_size("2KiB"), 2048U);
  EXPECT_EQ(parse_rate("100 Gbit/s"), 12.5e9);
  EXPECT_EQ(parse_time(" 1.5e-3 ms "), 1500ns);
  EXPECT_EQ(format_time(1'234'567ns), "1.235 ms");
}

}  // namespace
}  // namespace weft::sim
