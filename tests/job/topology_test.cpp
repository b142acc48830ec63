#include <array>
#include <functional>

#include "tests/job/comm_checks.hpp"

namespace weft::test {
namespace {

constexpr int untouched = -1;

Ranks dims_for(int nodes, Ranks dims) {
  EXPECT_EQ(MPI_Dims_create(nodes, length(dims), dims.data()), MPI_SUCCESS);
  return dims;
}

int kind_of(MPI_Comm comm) {
  int kind = 0;
  MPI_Topo_test(comm, &kind);
  return kind;
}

// The least difference between the largest and the smallest of three factors.
int least_spread(int product) {
  int least = product;
  for (int a = 1; a * a * a <= product; ++a) {
    for (int b = a; a * b * b <= product; ++b) {
      if (product % (a * b) == 0) least = std::min(least, product / (a * b) - a);
    }
  }
  return least;
}

class Topologies : public CommJob {
 protected:
  ~Topologies() override {
    if (made != MPI_COMM_NULL) MPI_Comm_free(&made);
  }

  void make_grid(const Ranks& dims, const Ranks& periods) {
    MPI_Cart_create(comm, length(dims), dims.data(), periods.data(), 1, &made);
  }

  MPI_Comm made = MPI_COMM_NULL;
};

TEST_F(Topologies, DimensionsAreBalanced) {
  for (int nodes = 1; nodes < 3000; ++nodes) {
    const Ranks dims = dims_for(nodes, {0, 0, 0});
    ASSERT_TRUE(std::ranges::is_sorted(dims, std::greater()) && dims[0] * dims[1] * dims[2] == nodes) << nodes;
    ASSERT_EQ(dims[0] - dims[2], least_spread(nodes)) << nodes;
  }
  EXPECT_EQ(dims_for(360, {0, 5, 0}), (Ranks{9, 5, 8}));
  EXPECT_EQ(dims_for(20, {0, 0, 0, 0, 0}), (Ranks{5, 2, 2, 1, 1}));
  EXPECT_EQ(dims_for(2147483647, {0, 0}), (Ranks{2147483647, 1}));
  EXPECT_EQ(dims_for(1 << 30, Ranks(30)), Ranks(30, 2));
  EXPECT_EQ(dims_for(1, {}), Ranks{});
}

TEST_F(Topologies, AGridIsRowMajorAndWrapsWhereItIsPeriodic) {
  const Ranks dims = dims_for(size, {0, 0});
  make_grid(dims, {0, 7});
  EXPECT_EQ(kind_of(comm), MPI_UNDEFINED);
  MPI_Comm copy;
  MPI_Comm_dup(made, &copy);
  EXPECT_EQ(kind_of(copy), MPI_CART);
  Ranks all(6);
  MPI_Cart_get(copy, 2, &all[0], &all[2], &all[4]);
  const int row = rank / dims[1];
  const int column = rank % dims[1];
  EXPECT_EQ(all, (Ranks{dims[0], dims[1], 0, 1, row, column}));
  MPI_Comm_free(&copy);

  Ranks pair(2);
  MPI_Cart_coords(made, size - 1, 2, pair.data());
  EXPECT_EQ(pair, (Ranks{dims[0] - 1, dims[1] - 1}));
  int found = 0;
  MPI_Cart_rank(made, Ranks{row, column - 3 * dims[1]}.data(), &found);
  EXPECT_EQ(found, rank);
  MPI_Cart_shift(made, 0, 1, &pair[0], &pair[1]);
  EXPECT_EQ(pair,
            (Ranks{row > 0 ? rank - dims[1] : MPI_PROC_NULL, row < dims[0] - 1 ? rank + dims[1] : MPI_PROC_NULL}));
  MPI_Cart_shift(made, 1, -1, &pair[0], &pair[1]);
  EXPECT_EQ(pair, (Ranks{rank - column + (column + 1) % dims[1], rank - column + (column + dims[1] - 1) % dims[1]}));
}

TEST_F(Topologies, SubgridsAreRowsColumnsAndPoints) {
  const Ranks dims = dims_for(size, {0, 1, 0});
  make_grid(dims, {0, 0, 1});
  const auto expect_subgrid = [&](const Ranks& remains, const Ranks& members) {
    MPI_Comm part;
    MPI_Cart_sub(made, remains.data(), &part);
    int count = -1;
    MPI_Cartdim_get(part, &count);
    EXPECT_EQ(count, std::ranges::count(remains, 1));
    expect_made(part, members);
  };
  expect_subgrid({0, 1, 1}, ranks_that([&](int other) { return other / dims[2] == rank / dims[2]; }));
  expect_subgrid({1, 0, 0}, ranks_that([&](int other) { return other % dims[2] == rank % dims[2]; }));
  expect_subgrid({1, 0, 1}, ranks_below(size));
  expect_subgrid({0, 0, 0}, {rank});
}

TEST_F(Topologies, RanksBeyondATopologyAreLeftOut) {
  const int nodes = (size + 1) / 2;
  const Ranks zeros(nodes);
  Ranks mapped(2);
  MPI_Cart_map(comm, 1, &nodes, zeros.data(), &mapped[0]);
  MPI_Graph_map(comm, nodes, zeros.data(), nullptr, &mapped[1]);
  EXPECT_EQ(mapped, Ranks(2, rank < nodes ? rank : MPI_UNDEFINED));
  MPI_Comm part;
  MPI_Cart_create(comm, 1, &nodes, zeros.data(), 0, &part);
  expect_made(part, ranks_below(nodes));
  MPI_Graph_create(comm, nodes, zeros.data(), nullptr, 0, &part);
  expect_made(part, ranks_below(nodes));
}

TEST_F(Topologies, AGraphIsGivenBackAndCarriesCollectives) {
  Ranks ends;
  Ranks edges;
  for (int node = 0; node < size; ++node) {
    edges.insert(edges.end(), {(node + 1) % size, node, (node + size - 1) % size});
    ends.push_back(length(edges));
  }
  MPI_Graph_create(comm, size, ends.data(), edges.data(), 0, &made);
  EXPECT_EQ(kind_of(made), MPI_GRAPH);
  Ranks counts(3);
  MPI_Graphdims_get(made, &counts[0], &counts[1]);
  MPI_Graph_neighbors_count(made, size - 1, &counts[2]);
  EXPECT_EQ(counts, (Ranks{size, 3 * size, 3}));
  Ranks got_ends(ends.size());
  Ranks got_edges(edges.size());
  MPI_Graph_get(made, size, 3 * size, got_ends.data(), got_edges.data());
  EXPECT_EQ(got_ends, ends);
  EXPECT_EQ(got_edges, edges);
  Ranks neighbors(3, untouched);
  MPI_Graph_neighbors(made, rank, 2, neighbors.data());
  EXPECT_EQ(neighbors, (Ranks{next, rank, untouched}));
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, neighbors.data(), 1, MPI_INT, made);
  EXPECT_EQ(neighbors, (Ranks{next, rank, previous}));
}

// There is an edge from each rank to every higher one, and some third rank declares it.
TEST_F(Topologies, EdgesOfADistributedGraphReachBothTheirEnds) {
  const auto weight_of = [](int from, int to) { return 100 * from + to; };
  Ranks from;
  Ranks to;
  Ranks weights;
  for (int high = 0; high < size; ++high) {
    for (int low = 0; low < high; ++low) {
      if ((3 * low + 5 * high) % size != rank) continue;
      from.push_back(low);
      to.push_back(high);
      weights.push_back(weight_of(low, high));
    }
  }
  MPI_Dist_graph_create(comm, length(from), from.data(), Ranks(from.size(), 1).data(), to.data(),
                        from.empty() ? MPI_WEIGHTS_EMPTY : weights.data(), MPI_INFO_NULL, 0, &made);
  EXPECT_EQ(kind_of(made), MPI_DIST_GRAPH);
  Ranks counts(3);
  MPI_Dist_graph_neighbors_count(made, &counts[0], &counts[1], &counts[2]);
  ASSERT_EQ(counts, (Ranks{rank, size - 1 - rank, 1}));
  // The sources go before this rank's own place, and the destinations after it.
  Ranks ends(size, rank);
  weights.assign(size, weight_of(rank, rank));
  MPI_Dist_graph_neighbors(made, counts[0], ends.data(), weights.data(), counts[1], ends.data() + rank + 1,
                           weights.data() + rank + 1);
  EXPECT_TRUE(std::ranges::is_permutation(ends, ranks_below(size)));
  for (int place = 0; place < size; ++place) {
    EXPECT_EQ(weights[place], place < rank ? weight_of(ends[place], rank) : weight_of(rank, ends[place]));
  }
  Ranks heard(rank);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard.data(), 1, MPI_INT, made);
  EXPECT_EQ(heard, Ranks(ends.begin(), ends.begin() + rank));
}

TEST_F(Topologies, RepeatedEdgesPairUpInOrder) {
  const Ranks sources{previous, MPI_PROC_NULL, previous};
  const Ranks destinations{next, next};
  MPI_Dist_graph_create_adjacent(comm, 3, sources.data(), MPI_UNWEIGHTED, 2, destinations.data(), MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &made);
  Ranks counts(3);
  MPI_Dist_graph_neighbors_count(made, &counts[0], &counts[1], &counts[2]);
  EXPECT_EQ(counts, (Ranks{3, 2, 0}));
  Ranks heard(3, untouched);
  MPI_Neighbor_alltoall(Ranks{rank, size + rank}.data(), 1, MPI_INT, heard.data(), 1, MPI_INT, made);
  EXPECT_EQ(heard, (Ranks{previous, untouched, size + previous}));
}

TEST_F(Topologies, BadArgumentsAreExplained) {
  int number = 0;
  expect_error(MPI_Dims_create(7, 2, Ranks{2, 0}.data()), MPI_ERR_DIMS, "not a multiple");
  expect_error(MPI_Dims_create(4, 1, Ranks{2}.data()), MPI_ERR_DIMS, "its product is 2");
  expect_error(MPI_Cartdim_get(comm, &number), MPI_ERR_TOPOLOGY, "has no Cartesian topology");
  expect_error(MPI_Neighbor_allgather(&rank, 1, MPI_INT, &number, 1, MPI_INT, comm), MPI_ERR_TOPOLOGY, "no topology");
  expect_error(MPI_Cart_map(comm, 2, Ranks{size, 2}.data(), Ranks(2).data(), &number), MPI_ERR_DIMS, "product of dims");
  expect_error(MPI_Graph_map(comm, 1, Ranks{1}.data(), Ranks{1}.data(), &number), MPI_ERR_RANK, "edges[0] is 1");
  expect_error(
      MPI_Dist_graph_create_adjacent(comm, 1, &rank, Ranks{-1}.data(), 0, nullptr, nullptr, MPI_INFO_NULL, 0, &made),
      MPI_ERR_ARG, "sourceweights[0] is -1");
  make_grid({size}, {0});
  expect_error(MPI_Cart_rank(made, &size, &number), MPI_ERR_ARG, "is not periodic");
  expect_error(MPI_Cart_shift(made, 1, 1, &number, &number), MPI_ERR_DIMS, "direction is 1");
  expect_error(MPI_Cart_coords(made, 0, 0, &number), MPI_ERR_ARG, "maxdims is 0");
  expect_error(MPI_Graphdims_get(made, &number, &number), MPI_ERR_TOPOLOGY, "has no graph topology");
}

// A ring of all ranks, then a periodic dimension of size 1, then one of size 1 that is not periodic.
class Neighbors : public Topologies {
 protected:
  static constexpr int blocks = 6;

  Neighbors() {
    make_grid({size, 1, 1}, {1, 1, 0});
    for (int& value : out) value += blocks * rank;
  }

  void expect_heard(const Ranks& expected) {
    EXPECT_EQ(in, expected);
    std::ranges::fill(in, untouched);
  }
  void wait() { MPI_Wait(&request, MPI_STATUS_IGNORE); }

  Ranks out = ranks_below(blocks);
  Ranks in = Ranks(blocks, untouched);
  const Ranks gathered{previous, next, rank, rank, untouched, untouched};
  const Ranks swapped{blocks * previous + 1, blocks* next, blocks* rank + 3, blocks* rank + 2, untouched, untouched};
  const Ranks ones = Ranks(blocks, 1);
  const Ranks forwards = ranks_below(blocks);
  const Ranks backwards{forwards.rbegin(), forwards.rend()};
  MPI_Request request = MPI_REQUEST_NULL;
};

TEST_F(Neighbors, AllgatherLeavesTheBlocksOfNobody) {
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, in.data(), 1, MPI_INT, made);
  expect_heard(gathered);
  MPI_Ineighbor_allgatherv(&rank, 1, MPI_INT, in.data(), ones.data(), backwards.data(), MPI_INT, made, &request);
  wait();
  expect_heard({gathered.rbegin(), gathered.rend()});
}

TEST_F(Neighbors, WhatGoesUpArrivesFromBelow) {
  MPI_Neighbor_alltoall_c(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, made);
  expect_heard(swapped);
  MPI_Neighbor_alltoallv(out.data(), ones.data(), forwards.data(), MPI_INT, in.data(), ones.data(), backwards.data(),
                         MPI_INT, made);
  expect_heard({swapped.rbegin(), swapped.rend()});
}

TEST_F(Neighbors, APersistentExchangeWithADatatypeForEachBlockRepeats) {
  const std::vector<MPI_Datatype> types(blocks, MPI_INT);
  const std::array<MPI_Aint, blocks> offsets{0, 4, 8, 12, 16, 20};
  MPI_Neighbor_alltoallw_init(out.data(), ones.data(), offsets.data(), types.data(), in.data(), ones.data(),
                              offsets.data(), types.data(), made, MPI_INFO_NULL, &request);
  for (int turn = 0; turn < 3; ++turn) {
    MPI_Start(&request);
    wait();
    expect_heard(swapped);
  }
  MPI_Request_free(&request);
}

TEST_F(Neighbors, LongBlocksKeepTheirDirections) {
  constexpr int count = 50'000;
  const auto stretched = [](const Ranks& values) {
    Ranks all;
    for (const int value : values) all.insert(all.end(), count, value);
    return all;
  };
  in = stretched(in);
  MPI_Neighbor_alltoall(stretched(out).data(), count, MPI_INT, in.data(), count, MPI_INT, made);
  expect_heard(stretched(swapped));
}

}  // namespace
}  // namespace weft::test
