// The engine's parts, at sizes that threads cannot reach.
#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <set>
#include <tuple>
#include <vector>

#include "sim/network_file.hpp"
#include "sim/world.hpp"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

TEST(Curve, IsStraightBetweenPointsAndLevelBeyond) {
  Curve curve;
  curve.add(100, 4us);
  curve.add(200, 2us);
  curve.add(400, 6us);
  EXPECT_EQ(curve.at(0), 4us);
  EXPECT_EQ(curve.at(150), 3us);
  EXPECT_EQ(curve.at(200), 2us);
  EXPECT_EQ(curve.at(250), 3us);
  EXPECT_EQ(curve.at(9000), 6us);
  EXPECT_EQ(curve.least(), 2us);
}

TEST(Arena, ReusesBlocksAndSharesWhatItAdds) {
  const SharedSpace space;
  SharedArrays arrays(space);
  SharedArrays other_arrays(space);
  Arena arena(arrays);
  Arena other(other_arrays);
  for (int i = 0; i < 100; ++i) arena.release(arena.allocate(Arena::max_block), Arena::max_block);
  EXPECT_EQ(arena.pieces(), 1U);

  std::vector<Ref> blocks(20);
  for (int i = 0; i < 20; ++i) arena.at<int>(blocks[i] = arena.allocate(Arena::max_block)) = i;
  other.catch_up();
  EXPECT_EQ(other.pieces(), 3U);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(other.at<int>(blocks[i]), i);
}

TEST(EventQueue, OrdersByTimeThenSourceThenSequence) {
  const SharedSpace space;
  SharedArrays arrays(space);
  Arena arena(arrays);
  const auto state = std::make_unique<EventQueue::State>();
  EventQueue queue(arena, *state);
  const auto order = [](const Event& event) { return std::tuple(event.time, event.packet.source, event.sequence); };
  std::set<decltype(order(Event()))> expected;
  constexpr int steps = 120'000;  // the queue grows beyond one page
  std::minstd_rand random(1);
  for (std::uint64_t step = 0; step < steps || !expected.empty(); ++step) {
    if (step < steps && (expected.empty() || random() % 3 != 0)) {
      const Event event{
          .time = Time(random() % 50), .sequence = step, .packet = {.source = static_cast<int>(step % 5)}};
      const Ref stored = arena.allocate(sizeof event);
      std::construct_at(&arena.at<Event>(stored), event);
      queue.push(stored);
      expected.insert(order(event));
    } else {
      ASSERT_TRUE(order(arena.at<Event>(queue.pop())) == expected.extract(expected.begin()).value());
    }
  }
  EXPECT_EQ(queue.next_time(), never);
}

TEST(Engine, CarriesARingOf65536RanksWithNoHost) {
  constexpr int ranks = 65'536;
  const SharedSpace space;
  const Model model{.network = load_network("ib-edr"), .ranks = ranks};
  World world(space, &model);
  Engine& engine = world.engine;
  for (int rank = 0; rank < ranks; ++rank) {
    engine.send({.source = rank, .destination = (rank + 1) % ranks}, 1us);
    engine.listen(rank, never);
  }
  int received = 0;
  std::vector<int> resumed;
  for (engine.advance(resumed); !resumed.empty(); engine.advance(resumed)) {
    const int rank = resumed.back();
    resumed.pop_back();
    const std::optional<Packet> packet = engine.receive(rank, engine.clock(rank));
    if (packet && (packet->source + 1) % ranks == rank) ++received;
    engine.finish(rank);
  }
  EXPECT_EQ(received, ranks);
}

}  // namespace
}  // namespace weft::sim
