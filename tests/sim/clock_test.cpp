// How a rank's clock moves, what a poll may see, and how a job ends.
#include <atomic>

#include "platform/thread_time.hpp"
#include "tests/sim/threaded_job.hpp"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

TEST(Poll, SeesNothingFromTheFuture) {
  ThreadedJob{"ideal,latency=10us"}.run([](TestRank& rank) {
    if (rank.id == 0) return rank.send(1, 8);
    for (int i = 0; i < 100; ++i) EXPECT_FALSE(rank.poll());
    EXPECT_NEAR(in_us(rank.now()), 0, 0.01);
    EXPECT_NEAR(in_us(rank.receive().time), 10, 0.01);
  });
}

TEST(Poll, WaitsForASenderThatIsLateInRealTime) {
  ThreadedJob{"ideal,latency=10us", 3}.run([](TestRank& rank) {
    if (rank.id == 1) {
      while (rank.now() < 1us) continue;
      rank.send(0, 8);
    } else if (rank.id == 2) {
      std::this_thread::sleep_for(50ms);
      rank.send(0, 8);
    } else {
      while (rank.now() < 20us) continue;
      EXPECT_TRUE(rank.poll());
      EXPECT_EQ(rank.receive().source, 2);
      EXPECT_EQ(rank.receive().source, 1);
    }
  });
}

TEST(Poll, ALoopEndsAtTheArrivalInFewSteps) {
  ThreadedJob{"ideal,latency=1s"}.run([](TestRank& rank) {
    if (rank.id == 0) return rank.send(1, 8);
    int steps = 0;
    for (; !rank.poll(); ++steps) rank.endpoint.idle();
    EXPECT_NEAR(in_us(rank.now()), 1e6, 0.01);
    EXPECT_LT(steps, 2000);
  });
}

TEST(Poll, ALoopWithATimeoutOvershootsLittle) {
  ThreadedJob{"ib-edr", 1}.run([](TestRank& rank) {
    while (rank.now() < 10ms) {
      if (!rank.poll()) rank.endpoint.idle();
    }
    EXPECT_LT(in_us(rank.now()), 10'400);
  });
}

TEST(Clock, ALoopThatOnlyWatchesItEnds) {
  for (const char* compute : {"off", "measured:0.01"}) {
    ThreadedJob{.net = "cs2", .compute = compute}.run([](TestRank& rank) {
      Time last = rank.now();
      while (last < 1s) {
        const Time next = rank.now();
        ASSERT_GE(next, last);
        last = next;
      }
    });
  }
}

TEST(Clock, ComputingCountsDividedByTheSpeedup) {
  ThreadedJob{.net = "ideal", .ranks = 1, .compute = "measured:4"}.run([](TestRank& rank) {
    const auto before = thread_time();
    const Time start = rank.now();
    compute_for(200ms);
    const Time simulated = rank.now() - start;
    const Time used = thread_time() - before;
    EXPECT_NEAR(in_us(4 * simulated), in_us(used), in_us(used / 10 + 2 * thread_time_grain()));
  });
}

TEST(Clock, ComputingDoesNotCountWhenOff) {
  ThreadedJob{"ideal", 1}.run([](TestRank& rank) {
    compute_for(20ms);
    EXPECT_NEAR(in_us(rank.now()), 0, 0.01);
  });
}

TEST(Clock, TimeOffTheCoreIsNotCharged) {
  ThreadedJob{.net = "ideal", .compute = "measured"}.run([](TestRank& rank) {
    if (rank.id == 0) {
      std::this_thread::sleep_for(300ms);
      rank.send(1, 8);
    } else {
      rank.receive();
    }
    EXPECT_LT(in_us(rank.now()), 60'000);
  });
}

TEST(Clock, ARankThatComputesDoesNotHoldBackThoseDueSoonAfter) {
  if (!thread_time(current_thread())) GTEST_SKIP() << "this system does not tell how long another thread has run";
  std::atomic<bool> received = false;
  ThreadedJob{.net = "ideal,send_overhead=1us,latency=1us,bandwidth=1MB/s", .compute = "measured"}.run(
      [&](TestRank& rank) {
        if (rank.id == 0) {
          rank.send(1, 1000);
          while (!received) continue;
        } else {
          EXPECT_GE(in_us(rank.receive().time), 1002);
          received = true;
        }
      });
}

TEST(Ending, EveryRankLearnsOfADeadlock) {
  ThreadedJob{"atm", 3}.run([](TestRank& rank) { EXPECT_EQ(message_of([&] { rank.receive(); }), "deadlock"); });
}

TEST(Ending, NobodyWaitsForARankThatNeverJoined) {
  ThreadedJob{.net = "cs2", .ranks = 3, .absent_rank = 1}.run([](TestRank& rank) {
    rank.send(1, 8);
    rank.send(2 - rank.id, 8);
    EXPECT_EQ(rank.receive().source, 2 - rank.id);
  });
}

TEST(Ending, WaitingForARankThatHasGoneIsADeadlock) {
  ThreadedJob{.net = "cs2", .absent_rank = 0}.run(
      [](TestRank& rank) { EXPECT_EQ(message_of([&] { rank.receive(); }), "deadlock"); });
}

TEST(Ending, TimeHasALimit) {
  ThreadedJob{"ideal,latency=3600s"}.run([](TestRank& rank) {
    const std::string message = message_of([&] {
      if (rank.id == 0) rank.send(1, 0);
      while (true) rank.send(rank.receive().source, 0);
    });
    EXPECT_TRUE(message.starts_with(rank.id == 1 ? "simulated time has passed 50 days" : "deadlock")) << message;
  });
}

TEST(Ending, TheSummarySaysWhereTheTimeWent) {
  const auto summary = ThreadedJob{"ideal,send_overhead=100us,latency=200us"}.run([](TestRank& rank) {
    if (rank.id == 0) return rank.send(1, 2048);
    rank.receive();
  });
  EXPECT_EQ(summary,
            (std::vector<std::string>{"simulated 300 us on ideal, 2 ranks on 2 nodes",
                                      "computing off, communicating 25%, waiting 75%", "1 packet carried 2 KiB"}));
}

}  // namespace
}  // namespace weft::sim
