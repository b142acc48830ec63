// When an adapter's work happens, and whom it costs. tests/devices checks what it does.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <vector>

#include "tests/sim/threaded_job.hpp"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using Action = Adapter::Action;

// A byte takes a nanosecond on the wire, and a request and its answer 2 us between them.
const std::string network =
    "ideal,latency=1us,send_overhead=0.5us,receive_overhead=0.5us,bandwidth=1GB/s,packet_size=4KiB,"
    "remote_dma.enabled=true,remote_dma.overhead=0.25us,atomics.enabled=true,broadcast.enabled=true";
constexpr std::uint64_t first_key = 1;

void expose(TestRank& self, std::span<std::byte> memory) { ASSERT_EQ(self.endpoint.expose(memory, ~0U), first_key); }

void await_outcomes(TestRank& self, std::size_t count) {
  while (count > 0) {
    self.poll();
    if (const auto news = self.endpoint.take_adapter_news()) count -= news->size();
    if (count > 0) self.sleep();
  }
}

// Works on rank 0's memory, and returns how long that took in microseconds.
double time_of(TestRank& self, Action action, std::span<std::byte> own, const void* target) {
  const Time start = self.now();
  self.endpoint.offload(action, [&](Adapter& adapter, Time now) {
    adapter.start({action, 0, &self, first_key, reinterpret_cast<std::uintptr_t>(target), {own}, 1}, now);
  });
  await_outcomes(self, 1);
  return in_us(self.now() - start);
}

TEST(Adapter, AnswersOnTimeWhateverItsRankDoes) {
  const std::function<void(TestRank&)> pastimes[] = {
      [](TestRank& self) {
        while (!self.poll()) {
          self.endpoint.take_adapter_news();
          self.sleep();
        }
      },
      [](TestRank& self) { self.endpoint.declare_computing(1s); },
      [](TestRank& self) { self.endpoint.rest(1s); },
      [](TestRank& self) {
        while (self.now() < 1ms) continue;
      },
  };
  std::vector<std::byte> memory(100'000);
  for (const auto& pastime : pastimes) {
    ThreadedJob{.net = network}.run([&](TestRank& self) {
      if (self.id == 0) {
        expose(self, memory);
        return pastime(self);
      }
      std::vector<std::byte> own(memory.size());
      EXPECT_NEAR(time_of(self, Action::get, own, memory.data()), 102.25, 0.01);
      EXPECT_NEAR(time_of(self, Action::put, own, memory.data()), 102.25, 0.01);
      self.send(0, 0);
    });
  }
}

// The target's stretch of computing is a thousand times what the origin needs.
TEST(Adapter, AnswersFromWithinMeasuredComputing) {
  std::array<std::byte, 1000> memory{};
  std::array<Time, 2> ends{};
  ThreadedJob{.net = network, .compute = "measured"}.run([&](TestRank& self) {
    if (self.id == 0) {
      expose(self, memory);
      self.send(1, 0);
      compute_for(100ms);
    } else {
      self.receive();
      std::array<std::byte, 1000> own{};
      time_of(self, Action::get, own, memory.data());
    }
    ends[self.id] = self.now();
  });
  EXPECT_LT(ends[1], ends[0] / 2);
}

TEST(Adapter, AnswersWhileItsRankSpinsWithoutACall) {
  std::array<std::byte, 8> memory{std::byte{7}};
  std::atomic<bool> is_read = false;
  ThreadedJob{.net = network, .compute = "measured"}.run([&](TestRank& self) {
    if (self.id == 0) {
      expose(self, memory);
      self.send(1, 0);
      while (!is_read) continue;
      return;
    }
    self.receive();
    std::array<std::byte, 8> own{};
    time_of(self, Action::get, own, memory.data());
    EXPECT_EQ(own, memory);
    is_read = true;
  });
}

TEST(Adapter, CostsItsRankNothingAndWritesAtTheArrival) {
  std::array<std::uint64_t, 1> word{};
  ThreadedJob{.net = network}.run([&](TestRank& self) {
    if (self.id == 1) {
      std::array<std::byte, 8> before{};
      self.endpoint.rest(10us);
      time_of(self, Action::fetch_and_add, before, word.data());
      return;
    }
    expose(self, std::as_writable_bytes(std::span(word)));
    self.endpoint.declare_computing(11us);
    EXPECT_EQ(word[0], 0U);
    self.endpoint.declare_computing(100ns);
    EXPECT_EQ(word[0], 1U);
    EXPECT_NEAR(in_us(self.now()), 11.1, 0.002);
  });
}

TEST(Adapter, GetsShareTheTargetsLinkAndLetAPacketThrough) {
  std::vector<std::byte> memory(1'000'000);
  ThreadedJob{.net = network, .ranks = 4}.run([&](TestRank& self) {
    if (self.id == 0) {
      expose(self, memory);
      self.endpoint.rest(500us);
      self.send(3, 0);
      self.endpoint.rest(1s);
    } else if (self.id == 3) {
      EXPECT_NEAR(in_us(self.receive().time), 525, 25);
    } else {
      std::vector<std::byte> own(memory.size());
      EXPECT_NEAR(time_of(self, Action::get, own, memory.data()), 2000, 30);
    }
  });
}

TEST(Adapter, ABroadcastCrossesEachLinkOnce) {
  ThreadedJob{.net = network, .ranks = 16}.run([](TestRank& self) {
    if (self.id != 0) {
      EXPECT_NEAR(in_us(self.receive().time), 0.5 + 1 + 4 + 0.5, 0.01);
      return;
    }
    const std::vector<std::byte> body(4000);
    const auto label = std::bit_cast<Label>(std::array<std::uint64_t, 3>{0, body.size(), 0});
    self.endpoint.offload(Action::broadcast,
                          [&](Adapter& adapter, Time now) { adapter.broadcast(0, 16, label, body, &self, now); });
    await_outcomes(self, 1);
    EXPECT_NEAR(in_us(self.now()), 0.5 + 1 + 4 + 1, 0.01);
  });
}

TEST(Attendant, AnswersAtEachArrivalAndDoesNotDelayTheProgram) {
  for (const auto pass : {&Endpoint::declare_computing, &Endpoint::rest}) {
    ThreadedJob{.net = network}.run([&](TestRank& self) {
      if (self.id == 0) {
        self.endpoint.set_attendant([&] {
          if (self.poll()) self.send(self.receive().source, 0);
        });
        (self.endpoint.*pass)(1s);
        EXPECT_NEAR(in_us(self.now()), 1e6, 0.01);
        return;
      }
      for (int trip = 1; trip <= 3; ++trip) {
        self.send(0, 0);
        EXPECT_NEAR(in_us(self.receive().time), 4 * trip, 0.02);
      }
    });
  }
}

TEST(Attendant, AnswersFromWithinMeasuredComputing) {
  std::array<Time, 2> ends{};
  ThreadedJob{.net = network, .compute = "measured"}.run([&](TestRank& self) {
    if (self.id == 0) {
      self.endpoint.set_attendant([&] {
        if (self.poll()) self.send(self.receive().source, 0);
      });
      compute_for(100ms);
    }
    for (int trip = 0; self.id == 1 && trip < 3; ++trip) {
      self.endpoint.rest(5ms);
      self.send(0, 0);
      self.receive();
    }
    ends[self.id] = self.now();
  });
  EXPECT_LT(ends[1], ends[0] / 2);
}

}  // namespace
}  // namespace weft::sim
