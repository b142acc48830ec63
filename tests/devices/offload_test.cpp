// The contract of what an adapter does by itself: remote access, atomics and the broadcast.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

#include "devices/remote_access.hpp"
#include "tests/devices/any_device.hpp"

namespace weft {
namespace {

using Bytes = std::vector<std::byte>;

constexpr Rights all_rights{.get = true, .put = true, .atomics = true};

template <class Items>
Region region_of(Items& items) {
  return {reinterpret_cast<std::byte*>(items.data()), items.size() * sizeof items[0]};
}

RemoteKey displaced(RemoteKey key, std::uint64_t bytes) { return {key.address + bytes, key.token}; }

struct Counter final : Completion {
  void on_complete() override { --open; }
  void on_failure(const std::string& cause) override {
    --open;
    failures += cause;
  }

  int open = 0;
  std::string failures;
};

// Every operation is on rank 0's memory.
class Offload : public AnyDevice {
 protected:
  using Start = std::function<Result(RemoteAccess& access, PeerId target, Completion& completion)>;

  static void start(TestRank& self, Counter& counter, const Start& operation) {
    Result result = Result::retry;
    self.wait_until([&] {
      result = operation(*self.device().remote_access(), {ThreadJob::id, 0}, counter);
      return result != Result::retry;
    });
    EXPECT_NE(result, Result::failed);
    if (result == Result::pending) ++counter.open;
  }

  // Returns the causes of any failures.
  static std::string finish(TestRank& self, Counter& counter) {
    start(self, counter,
          [](RemoteAccess& access, PeerId target, Completion& done) { return access.flush(target, done); });
    self.wait_until([&] { return counter.open == 0; });
    return counter.failures;
  }

  static std::string perform(TestRank& self, const Start& operation) {
    Counter counter;
    start(self, counter, operation);
    return finish(self, counter);
  }

  // Every rank, rank 0 too, runs `program` on memory that rank 0 has registered.
  static void run_on(Region memory, Rights rights, int size, const std::function<void(TestRank&, RemoteKey)>& program) {
    run(size, [&](TestRank& self) {
      if (self.rank() != 0) {
        self.receive_up_to(0, 1);
        program(self, self.last_key);
        return self.send(0, 0);
      }
      RemoteAccess& access = *self.device().remote_access();
      const RemoteKey key = access.register_memory(memory, rights).value_or(RemoteKey());
      for (int peer = 1; peer < size; ++peer) self.send_key(peer, key);
      program(self, key);
      for (int peer = 1; peer < size; ++peer) self.receive_up_to(peer, 1);
      access.release(key);
    });
  }

  static Start put(Region from, RemoteKey to) {
    return
        [=](RemoteAccess& access, PeerId target, Completion& done) { return access.put(target, {&from, 1}, to, done); };
  }
  static Start get(Region to, RemoteKey from) {
    return
        [=](RemoteAccess& access, PeerId target, Completion& done) { return access.get(target, {&to, 1}, from, done); };
  }
  static Start add(RemoteKey word, std::uint64_t addend, std::uint64_t& before) {
    return [=, &before](RemoteAccess& access, PeerId target, Completion& done) {
      return access.fetch_and_add(target, word, addend, before, done);
    };
  }
  static Start swap(RemoteKey word, std::uint64_t expected, std::uint64_t desired, std::uint64_t& before) {
    return [=, &before](RemoteAccess& access, PeerId target, Completion& done) {
      return access.compare_and_swap(target, word, expected, desired, before, done);
    };
  }
};

class Dma : public Offload {};
class Atomics : public Offload {};
class Broadcast : public Offload {};

TEST_P(AnyDevice, OffersOnlyWhatItsAdapterCanDo) {
  run(1, [](TestRank& self) {
    const std::string network = GetParam().network != nullptr ? GetParam().network : "";
    const RemoteAccess* access = self.device().remote_access();
    EXPECT_EQ(access != nullptr && access->limits().has_atomics, network == "ib-edr");
    EXPECT_EQ(access != nullptr, network == "ib-edr");
    EXPECT_FALSE(self.device().traits().has_broadcast);
  });
}

TEST_P(Dma, PutsAndGetsAnySize) {
  Bytes memory(3'000'001);
  run_on(region_of(memory), all_rights, 2, [&](TestRank& self, RemoteKey key) {
    if (self.rank() == 0) return;
    for (const std::size_t size : {std::size_t{0}, std::size_t{1}, std::size_t{257}, self.max_packet(),
                                   self.max_packet() + 1, memory.size() - 1}) {
      Bytes sent = TestPacket(1, 0, static_cast<int>(size), size).body;
      Bytes fetched(size);
      EXPECT_EQ(perform(self, put(region_of(sent), displaced(key, 1))), "");
      EXPECT_TRUE(std::equal(sent.begin(), sent.end(), memory.begin() + 1)) << size;
      EXPECT_EQ(perform(self, get(region_of(fetched), displaced(key, 1))), "");
      EXPECT_TRUE(fetched == sent) << size;
    }
  });
  EXPECT_EQ(memory[0], std::byte{0});
}

TEST_P(Dma, GathersAndScatters) {
  Bytes memory(90'003);
  run_on(region_of(memory), all_rights, 2, [&](TestRank& self, RemoteKey key) {
    if (self.rank() == 0) return;
    Bytes sent = TestPacket(1, 0, 0, 200'000).body;
    Bytes fetched(sent.size());
    const auto runs_of = [](Bytes& all) {
      return std::array<Region, 4>{{{&all[150'000], 40'000}, {&all[9], 0}, {&all[5], 3}, {&all[100], 50'000}}};
    };
    EXPECT_EQ(perform(self, [&](RemoteAccess& access, PeerId target,
                                Completion& done) { return access.put(target, runs_of(sent), key, done); }),
              "");
    EXPECT_EQ(perform(self, [&](RemoteAccess& access, PeerId target,
                                Completion& done) { return access.get(target, runs_of(fetched), key, done); }),
              "");
    Bytes packed;
    Bytes scattered(sent.size());
    for (const Region& run : runs_of(sent)) {
      packed.insert(packed.end(), run.data, run.data + run.size);
      std::copy_n(run.data, run.size, scattered.begin() + (run.data - sent.data()));
    }
    EXPECT_TRUE(memory == packed);
    EXPECT_TRUE(fetched == scattered);
  });
}

TEST_P(Dma, OperationsTakeEffectInOrder) {
  Bytes memory(1'000'000);
  run_on(region_of(memory), all_rights, 2, [&](TestRank& self, RemoteKey key) {
    if (self.rank() == 0) return;
    Bytes large(memory.size(), std::byte{1});
    Bytes small(1, std::byte{2});
    Bytes seen(2);
    Counter counter;
    start(self, counter, put(region_of(large), key));
    start(self, counter, put(region_of(small), displaced(key, memory.size() - 1)));
    start(self, counter, get(region_of(seen), displaced(key, memory.size() - 2)));
    EXPECT_EQ(finish(self, counter), "");
    EXPECT_TRUE(seen == (Bytes{std::byte{1}, std::byte{2}}));
  });
}

TEST_P(Dma, RefusesWhatWasNotGranted) {
  Bytes memory(2000);
  run_on({&memory[500], 1000}, {.put = true}, 2, [&](TestRank& self, RemoteKey key) {
    if (self.rank() == 0) return;
    for (const std::size_t size : {8, 600}) {
      Bytes ones(size, std::byte{1});
      for (const Start& operation :
           {put(region_of(ones), displaced(key, 1001 - size)), put(region_of(ones), displaced(key, ~std::uint64_t{0})),
            put(region_of(ones), {key.address, key.token + 1000}), get(region_of(ones), key)}) {
        EXPECT_NE(perform(self, operation).find("rank 0"), std::string::npos);
      }
      EXPECT_TRUE(ones == Bytes(size, std::byte{1}));
    }
  });
  EXPECT_TRUE(memory == Bytes(2000));
}

TEST_P(Dma, AReleasedKeyNoLongerWorks) {
  Bytes memory(8);
  run(1, [&](TestRank& self) {
    RemoteAccess& access = *self.device().remote_access();
    const RemoteKey released = access.register_memory(region_of(memory), all_rights).value_or(RemoteKey());
    const RemoteKey kept = access.register_memory(region_of(memory), all_rights).value_or(RemoteKey());
    access.release(released);
    Bytes copy(8);
    EXPECT_NE(perform(self, get(region_of(copy), released)), "");
    EXPECT_EQ(perform(self, get(region_of(copy), kept)), "");
  });
}

TEST_P(Atomics, EveryTicketIsDrawnOnce) {
  constexpr std::size_t ranks = 5;
  constexpr std::size_t draws = 40;
  std::array<std::uint64_t, 1> word{};
  std::vector<std::uint64_t> tickets(ranks * draws);
  run_on(region_of(word), all_rights, ranks, [&](TestRank& self, RemoteKey key) {
    Counter counter;
    for (std::size_t draw = 0; draw < draws; ++draw)
      start(self, counter, add(key, 1, tickets[self.rank() * draws + draw]));
    EXPECT_EQ(finish(self, counter), "");
  });
  std::vector<std::uint64_t> expected(tickets.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, expected);
}

TEST_P(Atomics, OneRankWinsASwap) {
  constexpr std::uint64_t vacant = std::uint64_t{1} << 63;
  std::array<std::uint64_t, 1> word{vacant};
  std::array<std::uint64_t, 4> seen{};
  run_on(region_of(word), all_rights, seen.size(), [&](TestRank& self, RemoteKey key) {
    EXPECT_EQ(perform(self, swap(key, vacant, self.rank(), seen[self.rank()])), "");
  });
  for (std::size_t rank = 0; rank < seen.size(); ++rank) EXPECT_EQ(seen[rank], rank == word[0] ? vacant : word[0]);
}

TEST_P(Atomics, NeedTheRightAndAnAlignedWord) {
  std::array<std::uint64_t, 2> words{};
  std::uint64_t before = 0;
  run_on(region_of(words), all_rights, 1,
         [&](TestRank& self, RemoteKey key) { EXPECT_NE(perform(self, add(displaced(key, 4), 1, before)), ""); });
  run_on(region_of(words), {.get = true, .put = true}, 1,
         [&](TestRank& self, RemoteKey key) { EXPECT_NE(perform(self, swap(key, 0, 1, before)), ""); });
  EXPECT_EQ(words[0] | words[1], 0U);
}

// TestRank expects a packet made for its own rank, which a copy for many cannot be.
struct Listener final : Sink {
  std::byte* place(Link& /*link*/, const Header& /*header*/) override { return nullptr; }
  void deliver(Link& link, const Header& header, const std::byte* body) override {
    EXPECT_TRUE(Bytes(body, body + header.length) == TestPacket(link.peer().rank, 0, packets++, header.length).body);
  }

  int packets = 0;
};

TEST_P(Broadcast, ReachesItsRunInOrderAndNobodyElse) {
  constexpr int root = 4;
  constexpr int count = 30;
  run(9, [](TestRank& self) {
    Counter counter;
    for (int number = 0; self.rank() == root && number < count; ++number) {
      TestPacket packet(root, 0, number, number % 2 == 0 ? self.max_packet() : number - 1);
      self.device().broadcast({.first_rank = 2, .count = 6}, packet.header, region_of(packet.body), counter);
      ++counter.open;
    }
    const int expected = self.rank() >= 2 && self.rank() < 8 && self.rank() != root ? count : 0;
    Listener listener;
    while (self.device().now() < 0.1) {
      if (!self.device().poll(listener)) self.device().idle();
    }
    EXPECT_EQ(listener.packets, expected);
    EXPECT_EQ(counter.open, 0);
  });
}

INSTANTIATE_TEST_SUITE_P(, Dma, testing::Values(cs2_device, infiniband_device), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Atomics, testing::Values(infiniband_device), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Broadcast, testing::Values(cs2_device), testing::PrintToStringParamName());

}  // namespace
}  // namespace weft
