// The parts of a job on several hosts that need no host: host files, placement, shells' quoting and the agents' frames.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "bootstrap/nodes.hpp"
#include "platform/text.hpp"
#include "tools/mpiexec/frames.hpp"

namespace weft::launch {
namespace {

using Words = std::vector<std::string>;

std::string complaint_about(std::string_view content) {
  try {
    hosts_in_file(content, "f");
    return "";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

std::vector<int> nodes_of(std::string_view line) {
  const Options options = parse_options(split(line, ' '), 2);
  const Placement placement(options);
  std::vector<int> nodes(placement.size());
  for (int rank = 0; rank < placement.size(); ++rank) nodes[rank] = placement.node_of(rank);
  return nodes;
}

TEST(HostFile, ReadsTheSameInEveryDialect) {
  const std::vector<Host> expected{{.name = "a", .slots = 2}, {.name = "b", .slots = 1}};
  for (const char* content : {"a:2\nb:1\n", "a slots=2 max_slots=4\nb SLOTS = 1", "# lab\r\n\r\n a\t2 # two\r\nb 1\r\n",
                              "a : 2\rb: 1\r", "Host,Slots\n\"a\",2\n,\nb,1\n", "a;2;\nc;0;\nb;1;\n"}) {
    EXPECT_EQ(hosts_in_file(content, "f"), expected) << content;
  }
}

TEST(HostFile, TakesAllThatAHostCanHave) {
  const Host expected{"fd00::1", 3, "me", 2222, "C:\\Weft MPI", Shell::cmd, "p.exe", "D:\\w", "10.0.0.0/8"};
  const char* const line =
      R"(me@[fd00::1]:3 port=2222 prefix="C:\Weft MPI" shell=CMD program=p.exe wdir=D:\w interface=10.0.0.0/8)";
  EXPECT_EQ(hosts_in_file(line, "f"), std::vector{expected});
}

TEST(HostFile, ABadLineIsNamed) {
  for (const auto& [content, words] : {std::pair{"a\r\n\r\nb:two", "f:3: 'two' is not a number"},
                                       {"a slot=2", "f:1: unknown key 'slot'; did you mean 'slots'"},
                                       {"a:2 3", "two numbers"},
                                       {"a -1", "'-1'"},
                                       {"a\n-oProxyCommand", "f:2: '-oProxyCommand' is not a host"},
                                       {"-l@a", "not a user"},
                                       {"a wdir='x", "quotation"},
                                       {"# none", "names no host"}}) {
    EXPECT_NE(complaint_about(content).find(words), std::string::npos) << complaint_about(content);
  }
}

TEST(ProcessGroup, CountsTheFirstRankAsWell) {
  const std::vector<Host> expected{{.name = "localhost", .slots = 2},
                                   {.name = "b", .slots = 3, .login = "me", .program = "C:\\a b.exe"}};
  EXPECT_EQ(hosts_in_process_group("Local 1\nb 3 \"C:\\a b.exe\" me\n", "f"), expected);
}

TEST(Slurm, CountsRepeat) { EXPECT_EQ(slurm_counts("2(x3),1"), (std::vector{2, 2, 2, 1})); }

TEST(Hosts, TakeTheirRanksInTurn) {
  EXPECT_EQ(nodes_of("-hosts a:2,b:1 -n 5 p"), (std::vector{1, 1, 2, 1, 1}));
  EXPECT_EQ(nodes_of("-hosts a,localhost -n 5 p"), (std::vector{1, 1, 1, 0, 0}));
  EXPECT_EQ(nodes_of("-hosts a,b -ppn 2 p"), (std::vector{1, 1, 2, 2}));
  EXPECT_EQ(nodes_of("-hosts 2 a 1 b 2 -n 2 p : -n 1 q : -host A r"), (std::vector{1, 2, 2, 1}));
  EXPECT_THROW(nodes_of("--device shm -hosts a,b p"), std::invalid_argument);
  EXPECT_THROW(nodes_of("--report r.html --invite 1 p"), std::invalid_argument);
  EXPECT_THROW(nodes_of("--net atm -hosts a,b p"), std::invalid_argument);
}

TEST(Nodes, EveryLayoutSurvivesTheRoundTrip) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<int> node_of_rank(1 + random() % 12);
    for (int& node : node_of_rank) node = static_cast<int>(random() % 3);
    const auto size = static_cast<int>(node_of_rank.size());
    const Nodes nodes(Nodes::layout_of(node_of_rank), 0, size);
    for (int rank = 0; rank < size; ++rank) ASSERT_EQ(nodes.node_of(rank), node_of_rank[rank]);
    EXPECT_EQ(std::ssize(nodes.neighbours()), std::ranges::count(node_of_rank, node_of_rank[0]));
  }
}

TEST(RemoteShell, EachGetsThePathInItsOwnQuotes) {
  const auto line = [](const char* prefix, Shell shell) {
    return agent_command(login_for({.name = "a", .prefix = prefix, .shell = shell}, "")).back();
  };
  EXPECT_EQ(line("~/weft/", Shell::unknown), "~/weft/bin/mpiexec --agent");
  EXPECT_EQ(line("/it's $x", Shell::posix), R"('/it'\''s $x/bin/mpiexec' --agent)");
  EXPECT_EQ(line("C:/a & 5%", Shell::cmd), R"("C:\a & 5"^%"\bin\mpiexec.exe" --agent)");
  EXPECT_EQ(line("C:\\it's $x", Shell::powershell), R"(& 'C:\it''s $x\bin\mpiexec.exe' --agent)");
  EXPECT_EQ(agent_command({{.name = "a", .login = "me", .ssh_port = 22}, "/m", "rsh -q"}),
            (Words{"rsh", "-q", "-l", "me", "-p", "22", "a", "/m --agent"}));
}

std::vector<Frame> frames_in(std::string_view bytes, std::size_t step) {
  FrameDecoder decoder;
  std::vector<Frame> frames;
  for (std::size_t start = 0; start < bytes.size(); start += step) {
    decoder.feed(bytes.substr(start, step));
    while (const std::optional<Frame> frame = decoder.next()) frames.push_back(*frame);
  }
  return frames;
}

const Frame some_data{Frame::Kind::data, 2, 7, Lane::err, std::string("a\0\n", 3)};
const Frame some_leave{Frame::Kind::leave, 0, -1};

std::string some_frames() { return text("Welcome\n", opening_line(), encode(some_data), encode(some_leave)); }

Assignment some_assignment() {
  const Options options = parse_options(split("-hosts a:2,b -n 6 -genv A 1 -env B 2 -wdir w p x : -n 1 q", ' '), 2);
  return Placement(options).assignment_for(1, {});
}

TEST(Frames, AreFoundHoweverTheyAreCut) {
  for (std::size_t step = 1; step <= some_frames().size(); ++step) {
    EXPECT_EQ(frames_in(some_frames(), step), (std::vector{some_data, some_leave}));
  }
}

TEST(Frames, CarryAnAssignment) {
  const Assignment copy = decode_assignment(encode(some_assignment()));
  EXPECT_EQ(encode(copy), encode(some_assignment()));
  EXPECT_EQ(copy.shares.front().app.arguments, (Words{"p", "x"}));
  EXPECT_EQ(copy.shares.front().ranks, (std::vector<RankRun>{{0, 2}, {3, 2}}));
}

// Each decoder must return or throw, which the sanitizers judge. --gtest_repeat with --gtest_shuffle makes a long run.
TEST(Fuzz, DecodersReturnOrThrow) {
  using Bytes = const std::string&;
  const auto decode_messages = [](Bytes bytes) {
    control::Decoder decoder;
    decoder.feed(bytes);
    while (decoder.next()) continue;
  };
  const std::pair<std::string, std::function<void(Bytes)>> decoders[] = {
      {some_frames(), [](Bytes bytes) { frames_in(bytes, 7); }},
      {encode(some_assignment()), decode_assignment},
      {encode(login_for({.name = "a", .login = "me", .prefix = "/w"}, "rsh")), decode_login},
      {encode(control::Message{control::Kind::put, 1, "key", "value"}), decode_messages},
      {"(0,2,3)(2,1,1)", [](Bytes bytes) { std::ignore = Nodes(bytes, 3, 9); }},
      {"me@[::1]:2 wdir='a b'\r\nb slots = 2 # c\n", [](Bytes bytes) { hosts_in_file(bytes, "f"); }},
      {"local 1\nb 2 /p me\n", [](Bytes bytes) { hosts_in_process_group(bytes, "f"); }}};
  std::mt19937 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  for (const auto& [sound, decode] : decoders) {
    decode(sound);
    int refusals = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::string bytes = sound;
      for (auto changes = 1 + random() % 3; changes > 0; --changes) {
        const char letter = random() % 2 == 0 ? sound[random() % sound.size()] : static_cast<char>(random());
        const std::size_t at = random() % (bytes.size() + 1);
        const std::size_t removed = random() % 3;
        bytes.replace(at, removed, random() % 3, letter);
      }
      try {
        decode(bytes);
      } catch (const std::exception&) {
        ++refusals;
      }
    }
    EXPECT_GT(refusals, 0) << sound;
  }
}

}  // namespace
}  // namespace weft::launch
