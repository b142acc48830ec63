#include "mpi/coll/cost_model.hpp"

#include <gtest/gtest.h>

namespace weft {
namespace {

using enum Algorithm;

constexpr Route network{.latency = 2e-6, .bandwidth = 10e9};
constexpr Route memory{.latency = 0.2e-6, .bandwidth = 15e9};

Algorithm over_messages(Collective collective, const Machine& machine, std::size_t bytes,
                        Algorithm forced = automatic) {
  return cheapest(collective, machine, Load{bytes}.without(on_node), forced);
}

TEST(CostModel, ShortDataTakesFewStepsAndLongDataFewBytes) {
  const Machine cluster{.ranks = 64, .far = network, .near = network};
  EXPECT_EQ(over_messages(Collective::allreduce, cluster, 8), doubling);
  EXPECT_EQ(over_messages(Collective::allreduce, cluster, 200'000), rabenseifner);
  EXPECT_EQ(over_messages(Collective::allreduce, cluster, 200'000'000), ring);
  EXPECT_EQ(over_messages(Collective::bcast, cluster, 8), binomial);
  EXPECT_EQ(over_messages(Collective::bcast, cluster, 200'000'000), ring);
  EXPECT_EQ(over_messages(Collective::alltoall, cluster, 8), bruck);
  EXPECT_EQ(over_messages(Collective::alltoall, cluster, 1'000'000), pairwise);
}

TEST(CostModel, RanksThatShareANodeSendBetweenNodesOnce) {
  const Machine cluster{.ranks = 64, .node_size = 8, .far = network, .near = memory};
  EXPECT_EQ(over_messages(Collective::allreduce, cluster, 8), node_aware);
  EXPECT_EQ(over_messages(Collective::barrier, cluster, 0), node_aware);
}

TEST(CostModel, ACrowdedMachineTakesTheFewestSteps) {
  const Machine laptop{.ranks = 32, .far = memory, .near = memory, .crowding = 16};
  EXPECT_EQ(over_messages(Collective::barrier, laptop, 0), direct);
  EXPECT_EQ(cheapest(Collective::barrier, laptop, {}, automatic), on_node);
}

TEST(CostModel, AForcedAlgorithmIsUsedOnlyWhereItExistsAndFits) {
  const Machine cluster{.ranks = 64, .far = network, .near = network};
  EXPECT_EQ(over_messages(Collective::allreduce, cluster, 8, ring), ring);
  EXPECT_EQ(over_messages(Collective::allreduce, cluster, 8, pairwise), doubling);
  EXPECT_EQ(cheapest(Collective::allreduce, cluster, Load{8}.without(on_node, ring), ring), doubling);
}

}  // namespace
}  // namespace weft
