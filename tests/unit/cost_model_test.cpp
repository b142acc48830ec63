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

// InfiniBand EDR, on which a packet of 16 KiB is nearly four times as late as an empty one.
constexpr Route infiniband{1e-6, 12e9, 0.2, 16384, true, 3.75e-6, 1.2e-6, 0.1e-6};

TEST(CostModel, WhereLongerPacketsAreLaterOneStepBeatsATree) {
  const Machine cluster{.ranks = 32, .far = infiniband, .near = infiniband};
  EXPECT_EQ(over_messages(Collective::gather, cluster, 1024), direct);
  EXPECT_EQ(over_messages(Collective::allgather, cluster, 1024), direct);
  EXPECT_EQ(over_messages(Collective::allgather, {.ranks = 1024, .far = infiniband, .near = infiniband}, 8), bruck);
}

TEST(CostModel, ABusCarriesAsFewBytesAsPossible) {
  Route ethernet{560e-6, 1.2e6, 0.8, 65536, true};
  EXPECT_EQ(over_messages(Collective::allreduce, {.ranks = 16, .far = ethernet, .near = ethernet}, 256), doubling);
  ethernet.is_bus = true;
  EXPECT_NE(over_messages(Collective::allreduce, {.ranks = 16, .far = ethernet, .near = ethernet}, 256), doubling);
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
