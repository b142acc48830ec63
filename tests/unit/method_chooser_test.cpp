#include "mpi/p2p/method_chooser.hpp"

#include <gtest/gtest.h>

#include <array>

namespace weft {
namespace {

// The mean cost of the next messages, when each method costs what `seconds` says.
double mean_cost(MethodChooser& chooser, std::size_t bytes, std::array<double, 3> seconds, int messages) {
  double total = 0;
  for (int message = 0; message < messages; ++message) {
    const Method method = chooser.choose(bytes);
    chooser.record(method, bytes, seconds[static_cast<int>(method)], seconds[2] / 2);
    total += seconds[static_cast<int>(method)];
  }
  return total / messages;
}

TEST(MethodChooser, SettlesOnTheCheapestForEachSize) {
  MethodChooser chooser;
  EXPECT_LT(mean_cost(chooser, 100'000, {1, 2, 5}, 5000), 1.02);
  EXPECT_LT(mean_cost(chooser, 10'000'000, {3, 1, 2}, 5000), 1.02);
  EXPECT_LT(mean_cost(chooser, 1'000'000, {4, 3, 1}, 10'000), 1.02);
  EXPECT_LT(mean_cost(chooser, 100'000, {1, 2, 5}, 1000), 1.02);
}

TEST(MethodChooser, FollowsWhenItsChoiceSlowsOrAnotherSpeedsUp) {
  MethodChooser chooser;
  mean_cost(chooser, 100'000, {1, 2, 3}, 100);
  EXPECT_LT(mean_cost(chooser, 100'000, {4, 2, 3}, 500), 2.1);
  mean_cost(chooser, 100'000, {1, 2, 3}, 1000);
  EXPECT_LT(mean_cost(chooser, 100'000, {1, 2, 3}, 1000), 1.02);
}

}  // namespace
}  // namespace weft
