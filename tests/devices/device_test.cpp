// The ADI's contract, on every device. TestRank checks the order and contents of every packet.
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "tests/devices/any_device.hpp"

namespace weft {
namespace {

constexpr std::size_t mebibyte = std::size_t{1024} * 1024;

// For ranks that wait outside their device, which would stop a simulated clock.
class RealDevice : public AnyDevice {};

std::vector<std::size_t> sizes_around_powers_of_two(std::size_t limit) {
  std::vector<std::size_t> sizes(130);
  std::ranges::generate(sizes, [next = std::size_t{0}]() mutable { return next++; });
  for (std::size_t power = 256; power < limit; power *= 2) {
    sizes.insert(sizes.end(), {power - sizeof(Header), power - 1, power, power + 1});
  }
  sizes.insert(sizes.end(), {limit - 1, limit});
  return sizes;
}

TEST_P(AnyDevice, DescribesItself) {
  run(1, [](TestRank& self) {
    const Traits& traits = self.device().traits();
    EXPECT_EQ(traits.name, GetParam().name);
    EXPECT_GE(traits.max_packet, 4096U);
    EXPECT_GT(traits.latency, 0);
    EXPECT_GT(traits.bandwidth, 0);
    EXPECT_EQ(traits.simulated, GetParam().kind == DeviceKind::sim);
    EXPECT_FALSE(self.device().node_name().empty());
  });
}

TEST_P(AnyDevice, HasOneLinkToEachPeer) {
  run(3, [](TestRank& self) {
    const int next = (self.rank() + 1) % 3;
    Link& link = self.link(next);
    EXPECT_NE(&self.link((next + 1) % 3), &link);
    EXPECT_EQ(&self.link(next), &link);
    EXPECT_EQ(link.peer(), (PeerId{ThreadJob::id, next}));
  });
}

TEST_P(AnyDevice, KeepsALongStreamInOrder) {
  constexpr int count = 20'000;
  run_pair([](TestRank& self, int peer) {
    if (self.rank() == 1) return self.receive_up_to(peer, count);
    for (int i = 0; i < count; ++i) self.send(peer, i % 100);
  });
}

TEST_P(AnyDevice, CarriesEverySizeInBothWays) {
  run_pair([](TestRank& self, int peer) {
    for (const std::size_t bytes : sizes_around_powers_of_two(self.max_packet())) {
      for (const Way way : {Way::reserve, Way::send}) {
        if (self.rank() == 1) self.receive_up_to(peer, self.sent(peer) + 1);
        self.send(peer, bytes, way);
        self.receive_up_to(peer, self.sent(peer));
      }
    }
  });
}

TEST_P(AnyDevice, TheFirstPacketMayBeTheLargest) {
  for (const Way way : {Way::reserve, Way::send}) {
    run_pair([way](TestRank& self, int peer) {
      self.send(peer, self.max_packet(), way);
      self.receive_up_to(peer, 1);
    });
  }
}

TEST_P(AnyDevice, KeepsOrderWhenBothEndsConnectAtOnce) {
  constexpr int count = 200;
  for (int round = 0; round < 30; ++round) {
    run_pair([round](TestRank& self, int peer) {
      self.meet_outside_device();
      for (int i = 0; i < count; ++i) self.send(peer, static_cast<std::size_t>(round) * 131, Way::send);
      self.receive_up_to(peer, count);
    });
  }
}

TEST_P(AnyDevice, RunsOutOfRoomAndRecovers) {
  constexpr std::size_t bytes = 4096;
  constexpr int too_many = 64 * mebibyte / bytes;
  int total = 0;
  run_pair([&](TestRank& self, int peer) {
    if (self.rank() == 0) {
      while (self.sent(peer) < too_many && self.try_send(peer, bytes)) total = self.sent(peer) + 100;
      EXPECT_LT(self.sent(peer), too_many);
      EXPECT_FALSE(self.try_send(peer, bytes, Way::send));
    }
    self.meet_outside_device();
    if (self.rank() == 1) return self.receive_up_to(peer, total);
    while (self.sent(peer) < total) self.send(peer, bytes);
  });
}

TEST_P(AnyDevice, TwoRanksCanFloodEachOther) {
  run_pair([](TestRank& self, int peer) {
    const int count = static_cast<int>(24 * mebibyte / self.max_packet());
    for (int i = 0; i < count; ++i) self.send(peer, self.max_packet(), i % 3 == 0 ? Way::reserve : Way::send);
    self.receive_up_to(peer, count);
  });
}

// The token's first lap also connects from within deliver().
TEST_P(AnyDevice, TheSinkMaySend) {
  constexpr int ranks = 4;
  constexpr int laps = 200;
  run(ranks, [](TestRank& self) {
    const int next = (self.rank() + 1) % ranks;
    self.on_packet = [&](int /*peer*/) { EXPECT_TRUE(self.sent(next) == laps || self.try_send(next, 3000)); };
    if (self.rank() == 0) self.send(next, 3000);
    self.receive_up_to((self.rank() + ranks - 1) % ranks, laps);
    self.on_packet = nullptr;
  });
}

TEST_P(AnyDevice, WakesForEveryPacket) {
  run_pair([](TestRank& self, int peer) {
    for (int i = 1; i <= 3000; ++i) {
      if (self.rank() == 0) self.send(peer, 8);
      self.receive_up_to(peer, i);
      if (self.rank() == 1) self.send(peer, 8);
    }
  });
}

TEST_P(AnyDevice, ALoopThatNeverSleepsSeesItsPacket) {
  run_pair([](TestRank& self, int peer) {
    self.send(peer, 8);
    while (self.received(peer) == 0) {
      if (!self.device().poll(self)) self.device().idle();
    }
  });
}

TEST_P(AnyDevice, ItsClockAdvancesOverARoundTrip) {
  run_pair([](TestRank& self, int peer) {
    const double start = self.device().now();
    for (int i = 1; i <= 2; ++i) {
      self.send(peer, 0);
      self.receive_up_to(peer, i);
    }
    EXPECT_GT(self.device().now(), start);
  });
}

TEST_P(AnyDevice, OneRankServesManyPeers) {
  constexpr int ranks = 70;
  constexpr int rounds = 10;
  run(ranks, [](TestRank& self) {
    for (int round = 1; round <= rounds; ++round) {
      if (self.rank() != 0) {
        self.send(0, 100);
        self.receive_up_to(0, round);
        continue;
      }
      for (int peer = 1; peer < ranks; ++peer) self.receive_up_to(peer, round);
      for (int peer = 1; peer < ranks; ++peer) self.send(peer, 100);
    }
  });
}

TEST_P(AnyDevice, CloseLosesNothingThoughArrivalsGoUnread) {
  constexpr int count = 50;
  run_pair([](TestRank& self, int peer) {
    if (self.rank() == 0) {
      for (int i = 0; i < count; ++i) self.send(peer, 4096);
      return;
    }
    for (int i = 1; i <= count; ++i) {
      self.try_send(peer, 8);
      self.receive_up_to(peer, i);
    }
  });
}

TEST_P(AnyDevice, RemoteAccessWorksOrSaysThatItFailed) {
  constexpr std::size_t bytes = 100'001;
  const auto original = TestPacket(0, 1, 0, 2 * bytes).body;
  auto exposed = original;
  bool offered = false;
  run_pair([&](TestRank& self, int peer) {
    Link& link = self.link(peer);
    if (self.rank() == 0) {
      self.send_key(peer, link.expose({exposed.data(), exposed.size()}));
      return self.receive_up_to(peer, 1);
    }
    self.receive_up_to(peer, 1);
    offered = link.has_remote_access();
    // Copies the first half over the second.
    std::vector<std::byte> copy(bytes);
    RemoteKey key = self.last_key;
    EXPECT_EQ(link.get({copy.data(), bytes}, key), offered ? Result::done : Result::failed);
    key.address = key.address + bytes;
    EXPECT_EQ(link.put({copy.data(), bytes}, key), offered ? Result::done : Result::failed);
    self.send(peer, 0);
  });
  auto expected = original;
  if (offered) std::copy_n(original.begin(), bytes, expected.begin() + bytes);
  EXPECT_TRUE(exposed == expected);
}

// Every rank draws the same list of packets, sends its own, and so knows how many to expect.
void exchange_random_traffic(TestRank& self, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t limit) { return random() % limit; };
  std::vector<int> expected(self.size());
  for (int i = 0; i < 1500; ++i) {
    const int from = static_cast<int>(below(self.size()));
    const int to = static_cast<int>((from + 1 + below(self.size() - 1)) % self.size());
    const std::size_t largest = std::min(self.max_packet(), std::size_t{1} << below(20));
    const std::size_t bytes = below(largest + 1);
    const Way way = below(2) == 0 ? Way::reserve : Way::send;
    const bool receiver_waits = below(20) == 0;
    if (from == self.rank()) self.send(to, bytes, way);
    if (to == self.rank()) ++expected[from];
    if (to == self.rank() && receiver_waits) self.receive_up_to(from, expected[from]);
  }
  for (int peer = 0; peer < self.size(); ++peer) {
    self.receive_up_to(peer, expected[peer]);
    EXPECT_EQ(self.received(peer), expected[peer]) << "seed " << seed;
  }
}

TEST_P(AnyDevice, RandomTrafficArrivesIntactAndInOrder) {
  for (int seed = 0; seed < 6; ++seed) run(2 + seed, [seed](TestRank& self) { exchange_random_traffic(self, seed); });
}

TEST_P(RealDevice, AFirstSmallSendAndItsReceiveNeedNotOverlap) {
  for (const int sender : {0, 1}) {
    run_pair([sender](TestRank& self, int peer) {
      if (self.rank() == sender) self.send(peer, 4096, Way::send);
      self.flush();
      self.meet_outside_device();
      if (self.rank() != sender) self.receive_up_to(peer, 1);
      self.meet_outside_device();
    });
  }
}

TEST_P(RealDevice, CrossedFirstPacketsArriveWhileTheirSenderComputes) {
  for (const int first_receiver : {0, 1}) {
    run_pair([first_receiver](TestRank& self, int peer) {
      self.send(peer, 100);
      self.flush();
      self.meet_outside_device();
      if (self.rank() == first_receiver) self.receive_up_to(peer, 1);
      self.meet_outside_device();
      self.send(peer, 100);
      self.receive_up_to(peer, 2);
    });
  }
}

TEST_P(RealDevice, SleepWaitsForDataAndForRoom) {
  const auto compute = [] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); };
  run_pair([&](TestRank& self, int peer) {
    const int count = static_cast<int>(32 * mebibyte / self.max_packet());
    if (self.rank() == 1) {
      compute();
      self.send(peer, 8);
      compute();
      return self.receive_up_to(peer, count);
    }
    self.receive_up_to(peer, 1);
    EXPECT_LT(self.sleeps, 100);
    for (int i = 0; i < count; ++i) self.send(peer, self.max_packet(), Way::send);
    EXPECT_LT(self.sleeps, 100 + 50 * count);
  });
}

INSTANTIATE_TEST_SUITE_P(, AnyDevice, testing::Values(shm_device, tcp_device, atm_device, infiniband_device),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, RealDevice, testing::Values(shm_device, tcp_device), testing::PrintToStringParamName());

}  // namespace
}  // namespace weft
