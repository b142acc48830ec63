// What the tests of groups, communicators and topologies share. Processes are named by their ranks in the world.
#pragma once

#include <algorithm>
#include <deque>
#include <numeric>
#include <vector>

#include "tests/job/job.hpp"

namespace weft::test {

using Ranks = std::vector<int>;

inline int length(const Ranks& ranks) { return static_cast<int>(ranks.size()); }

inline Ranks ranks_below(int end) {
  Ranks ranks(end);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

// Frees the groups that a test names.
class CommJob : public Job {
 protected:
  ~CommJob() override {
    for (MPI_Group& group : groups_) MPI_Group_free(&group);
  }

  MPI_Group* new_group() { return &groups_.emplace_back(MPI_GROUP_EMPTY); }

  MPI_Group group_of(MPI_Comm owner) {
    MPI_Comm_group(owner, new_group());
    return groups_.back();
  }

  MPI_Group group_of(const Ranks& members) {
    MPI_Group world = group_of(comm);
    MPI_Group_incl(world, length(members), members.data(), new_group());
    return groups_.back();
  }

  Ranks members_of(MPI_Group group) {
    int count = 0;
    MPI_Group_size(group, &count);
    Ranks members(count);
    MPI_Group_translate_ranks(group, count, ranks_below(count).data(), group_of(comm), members.data());
    return members;
  }

  template <class Predicate>
  Ranks ranks_that(Predicate is_wanted) const {
    Ranks ranks = ranks_below(size);
    std::erase_if(ranks, [&](int other) { return !is_wanted(other); });
    return ranks;
  }

  // Checks the groups, and that a message to each of `peers` gets there.
  void expect_comm(MPI_Comm made, const Ranks& members, const Ranks& peers) {
    ASSERT_NE(made, MPI_COMM_NULL);
    ASSERT_EQ(members_of(group_of(made)), members);
    ASSERT_EQ(members[rank_in(made)], rank);
    int is_inter = 0;
    MPI_Comm_test_inter(made, &is_inter);
    ASSERT_EQ(is_inter != 0, members != peers);
    Ranks heard(peers.size());
    std::vector<MPI_Request> requests(2 * peers.size());
    for (int peer = 0; peer < length(peers); ++peer) {
      MPI_Irecv(&heard[peer], 1, MPI_INT, peer, 0, made, &requests[peer]);
      MPI_Isend(&rank, 1, MPI_INT, peer, 0, made, &requests[peers.size() + peer]);
    }
    MPI_Waitall(2 * length(peers), requests.data(), MPI_STATUSES_IGNORE);
    EXPECT_EQ(heard, peers);
  }

  // Also frees `made`, which must be null for a process that is no member or has no peers.
  void expect_made(MPI_Comm made, const Ranks& members, const Ranks& peers) {
    if (peers.empty() || std::ranges::count(members, rank) == 0) {
      EXPECT_EQ(made, MPI_COMM_NULL);
      return;
    }
    expect_comm(made, members, peers);
    MPI_Comm_free(&made);
  }
  void expect_made(MPI_Comm made, const Ranks& members) { expect_made(made, members, members); }

 private:
  std::deque<MPI_Group> groups_;
};

}  // namespace weft::test
