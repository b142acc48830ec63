// What packets cost, and how they get in each other's way.
#include <random>

#include "platform/text.hpp"
#include "tests/sim/threaded_job.hpp"

namespace weft::sim {
namespace {

// 1,000 bytes take 1 us on each link.
const char* const plain = "ideal,latency=10us,bandwidth=1GB/s,packet_size=10kB";

// Each look at the clock costs a nanosecond.
constexpr double ticks = 0.02;

double one_way_us(const ThreadedJob& job, int to, std::size_t bytes) {
  double time = 0;
  job.run([&](TestRank& rank) {
    if (rank.id == 0) rank.send(to, bytes);
    if (rank.id == to) time = in_us(rank.receive().time);
  });
  return time;
}

// When the last of `packets` full packets has arrived on each of the pairs.
double streams_end_us(const ThreadedJob& job, const std::vector<std::pair<int, int>>& pairs, int packets) {
  std::vector<double> ends(job.ranks);
  job.run([&](TestRank& rank) {
    int expected = 0;
    for (const auto& [from, to] : pairs) {
      for (int i = 0; rank.id == from && i < packets; ++i) rank.send(to, rank.endpoint.model().network.packet_size);
      if (rank.id == to) expected += packets;
    }
    if (expected != 0) ends[rank.id] = in_us(rank.receive(expected).time);
  });
  return std::ranges::max(ends);
}

TEST(Network, APacketCostsOverheadsLatencyAndItsTimeOnTheWire) {
  EXPECT_NEAR(one_way_us({text(plain, ",send_overhead=2us,receive_overhead=3us,framing=500B")}, 1, 4000), 19.5, ticks);
}

TEST(Network, CellsAreSentWhole) {
  const ThreadedJob job{"ideal,bandwidth=1MB/s,cell_payload=48B,cell_size=53B,framing=8B"};
  EXPECT_NEAR(one_way_us(job, 1, 40), 53, ticks);
  EXPECT_NEAR(one_way_us(job, 1, 41), 106, ticks);
}

TEST(Network, EachFurtherSwitchAddsItsLatency) {
  const ThreadedJob job{text(plain, ",topology=fat-tree:2,switch_latency=1us"), 7};
  EXPECT_NEAR(one_way_us(job, 1, 1000), 11, ticks);
  EXPECT_NEAR(one_way_us(job, 3, 1000), 13, ticks);
  EXPECT_NEAR(one_way_us(job, 6, 1000), 15, ticks);
}

TEST(Network, RanksOfANodeBypassTheNetwork) {
  const ThreadedJob job{text(plain, ",node.latency=1us,node.bandwidth=2GB/s"), 3, 2};
  EXPECT_NEAR(one_way_us(job, 1, 1000), 1.5, ticks);
  EXPECT_NEAR(one_way_us(job, 2, 1000), 11, ticks);
}

TEST(Network, AStreamRunsAtTheLinksRateHoweverLongTheLatency) {
  EXPECT_NEAR(streams_end_us({plain}, {{0, 1}}, 100), 1010, ticks);
  EXPECT_NEAR(streams_end_us({text(plain, ",latency=1ms")}, {{0, 1}}, 1000), 11'000, ticks);
}

TEST(Network, TheGapPacesASender) { EXPECT_NEAR(streams_end_us({text(plain, ",gap=50us")}, {{0, 1}}, 11), 520, ticks); }

TEST(Network, DisjointPairsDoNotSlowEachOther) {
  EXPECT_NEAR(streams_end_us({plain, 4}, {{0, 1}, {1, 0}, {2, 3}}, 100), 1010, ticks);
}

TEST(Network, IncastQueuesOnTheReceiversLink) {
  EXPECT_NEAR(streams_end_us({plain, 4}, {{1, 0}, {2, 0}, {3, 0}}, 100), 3010, ticks);
}

TEST(Network, RanksOfANodeShareItsAdapter) {
  EXPECT_NEAR(streams_end_us({plain, 6, 2}, {{0, 2}, {1, 4}}, 100), 2010, ticks);
}

TEST(Network, AFatTreeCarriesAShiftAtFullRateButSomeRoutesCollide) {
  const ThreadedJob job{text(plain, ",topology=fat-tree:2"), 8};
  EXPECT_NEAR(streams_end_us(job, {{0, 4}, {1, 5}, {2, 6}, {3, 7}}, 100), 1010, ticks);
  EXPECT_NEAR(streams_end_us(job, {{0, 4}, {1, 6}}, 100), 2010, ticks);
}

TEST(Network, ASmallPacketIsNotStuckBehindALongStream) {
  ThreadedJob{plain, 3}.run([](TestRank& rank) {
    if (rank.id == 0) {
      for (int i = 0; i < 1000; ++i) rank.send(2, 10'000);
    } else if (rank.id == 1) {
      while (rank.now() < std::chrono::microseconds(1000)) continue;
      rank.send(2, 8);
    } else {
      Arrival small;
      for (int i = 0; i < 1001; ++i) {
        const Arrival next = rank.receive();
        if (next.source == 1) small = next;
      }
      EXPECT_NEAR(in_us(small.time), 1060, 50);
    }
  });
}

TEST(Network, AFloodStopsUntilTheReceiverTakesPackets) {
  int sent = 0;
  ThreadedJob{"ib-edr"}.run([&](TestRank& rank) {
    if (rank.id == 1) {
      for (std::uint64_t tag = 0; tag < 5000; ++tag) ASSERT_EQ(rank.receive().tag, tag);
      return;
    }
    while (rank.try_send(1, 1000, sent)) ++sent;
    for (int tag = sent; tag < 5000; ++tag) rank.send(1, 1000, tag);
  });
  EXPECT_GT(sent, 16);
  EXPECT_LT(sent, 1000);
}

TEST(Network, PacketsStayInOrderThoughLargeOnesHaveMoreLatency) {
  ThreadedJob{"ib-edr"}.run([](TestRank& rank) {
    for (std::uint64_t tag = 0; tag < 100; ++tag) {
      if (rank.id == 0) {
        rank.send(1, tag % 2 == 0 ? 16'384 : 0, tag);
      } else {
        ASSERT_EQ(rank.receive().tag, tag);
      }
    }
  });
}

TEST(Network, MemoryGrowsOnDemandAndOutlivesTheSender) {
  constexpr std::size_t mebibyte = 1 << 20;
  ThreadedJob{"ideal,packet_size=1MiB,eager_limit=20MiB"}.run([](TestRank& rank) {
    if (rank.id == 0) {
      for (int tag = 1; tag <= 20; ++tag) ASSERT_TRUE(rank.try_send(1, mebibyte, tag));
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      EXPECT_EQ(rank.receive(20).tag, 20U);
    }
  });
}

// Ranks forward packets to random peers, by sleeping or by polling, and real delays shuffle their turns.
std::vector<std::vector<Arrival>> log_of_random_traffic(const std::string& net, unsigned delay_seed) {
  constexpr int ranks = 24;
  constexpr int rounds = 30;
  std::vector<std::vector<Arrival>> logs(ranks);
  ThreadedJob{net, ranks, 2}.run([&](TestRank& rank) {
    std::minstd_rand delays(delay_seed * ranks + rank.id);
    std::minstd_rand choices(rank.id + 1);
    for (int round = 0; round < rounds; ++round) {
      if (delays() % 16 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
      for (int peer = 1; peer <= 3; ++peer) rank.send((rank.id + peer + round % 19) % ranks, choices() % 4096, round);
      for (int tries = 0; tries < 3 && !rank.poll(); ++tries) rank.endpoint.idle();
      logs[rank.id].push_back(rank.receive());
    }
    while (logs[rank.id].size() < std::size_t{3} * rounds) logs[rank.id].push_back(rank.receive());
  });
  return logs;
}

TEST(Network, WithComputingOffEveryRunIsTheSame) {
  for (const char* net : {"ib-edr,topology=fat-tree:2", "cs2", "atm", "ideal"}) {
    const auto first = log_of_random_traffic(net, 1);
    for (unsigned seed = 2; seed <= 4; ++seed) EXPECT_TRUE(log_of_random_traffic(net, seed) == first) << net;
  }
}

TEST(BuiltInNetworks, MeetTheirPublishedLatencies) {
  EXPECT_NEAR(2 * one_way_us({"cs2"}, 1, 0), 104, 1);
  EXPECT_NEAR(2 * one_way_us({"atm"}, 1, 0), 1265, 5);
  EXPECT_NEAR(one_way_us({"ib-edr"}, 1, 8), 1.02, 0.02);
  EXPECT_NEAR(one_way_us({"ib-edr"}, 1, 4096), 3.17, 0.02);
}

TEST(BuiltInNetworks, MeetTheirPublishedBandwidths) {
  EXPECT_NEAR(1000 * 8192 / streams_end_us({"cs2"}, {{0, 1}}, 1000), 39, 0.2);
  EXPECT_NEAR(1000 * 8192 * 8 / streams_end_us({"atm"}, {{0, 1}}, 1000), 122, 0.5);
  EXPECT_NEAR(1000 * 32'768 / streams_end_us({"ib-edr"}, {{0, 1}}, 1000), 12'165, 50);
}

}  // namespace
}  // namespace weft::sim
