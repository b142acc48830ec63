#include <array>
#include <random>
#include <string>

#include "tests/job/comm_checks.hpp"

namespace weft::test {
namespace {

bool has(const Ranks& ranks, int rank) { return std::ranges::count(ranks, rank) > 0; }

Ranks without(Ranks ranks, const Ranks& others) {
  std::erase_if(ranks, [&](int rank) { return has(others, rank); });
  return ranks;
}

Ranks joined(Ranks first, const Ranks& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Ranks reversed(const Ranks& ranks) { return {ranks.rbegin(), ranks.rend()}; }

// The same on every rank.
Ranks random_subset(int size, std::mt19937& random) {
  Ranks ranks = ranks_below(size);
  if (random() % 2 == 0) std::ranges::shuffle(ranks, random);
  std::erase_if(ranks, [&](int) { return random() % 3 == 0; });
  return ranks;
}

std::string hint_of(MPI_Comm comm, const char* key) {
  MPI_Info info;
  MPI_Comm_get_info(comm, &info);
  std::string value = value_in(info, key);
  MPI_Info_free(&info);
  return value;
}

int compared(MPI_Comm first, MPI_Comm second) {
  int result = 0;
  MPI_Comm_compare(first, second, &result);
  return result;
}

class Groups : public CommJob {
 protected:
  template <class Call, class... Arguments>
  Ranks result_of(Call call, Arguments... arguments) {
    MPI_Group* made = new_group();
    EXPECT_EQ(call(arguments..., made), MPI_SUCCESS);
    Ranks members = members_of(*made);
    EXPECT_EQ(*made == MPI_GROUP_EMPTY, members.empty());
    return members;
  }
};

TEST_F(Groups, SetOperationsMatchAModel) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Ranks a = random_subset(size, random);
    const Ranks b = random_subset(size, random);
    EXPECT_EQ(result_of(MPI_Group_union, group_of(a), group_of(b)), joined(a, without(b, a)));
    EXPECT_EQ(result_of(MPI_Group_intersection, group_of(a), group_of(b)), without(a, without(a, b)));
    EXPECT_EQ(result_of(MPI_Group_difference, group_of(a), group_of(b)), without(a, b));
    EXPECT_EQ(result_of(MPI_Group_excl, group_of(comm), length(a), a.data()), without(ranks_below(size), a));
    int result = 0;
    MPI_Group_compare(group_of(a), group_of(b), &result);
    EXPECT_EQ(result, a == b ? MPI_IDENT : std::ranges::is_permutation(a, b) ? MPI_SIMILAR : MPI_UNEQUAL);
    MPI_Group_rank(group_of(a), &result);
    EXPECT_EQ(result, has(a, rank) ? std::ranges::find(a, rank) - a.begin() : MPI_UNDEFINED);
  }
}

TEST_F(Groups, RangesRunBothWays) {
  const Ranks even = ranks_that([](int other) { return other % 2 == 0; });
  const Ranks odd = without(ranks_below(size), even);
  int ranges[2][3] = {{even.back(), 0, -2}, {1, size - 1, 2}};
  EXPECT_EQ(result_of(MPI_Group_range_incl, group_of(comm), 1, ranges), reversed(even));
  EXPECT_EQ(result_of(MPI_Group_range_excl, group_of(comm), 1, ranges), odd);
  EXPECT_EQ(result_of(MPI_Group_range_incl, group_of(comm), size > 1 ? 2 : 1, ranges), joined(reversed(even), odd));
}

TEST_F(Groups, TranslationKeepsNobodyAndMarksOutsiders) {
  Ranks ranks{MPI_PROC_NULL, 0};
  MPI_Group_translate_ranks(group_of(comm), 2, ranks.data(), MPI_GROUP_EMPTY, ranks.data());
  EXPECT_EQ(ranks, (Ranks{MPI_PROC_NULL, MPI_UNDEFINED}));
}

TEST_F(Groups, BadArgumentsAreExplained) {
  MPI_Group world = group_of(comm);
  MPI_Group made;
  expect_error(MPI_Group_incl(world, 2, Ranks{0, 0}.data(), &made), MPI_ERR_RANK,
               "ranks[1] names rank 0 a second time");
  expect_error(MPI_Group_excl(world, 1, &size, &made), MPI_ERR_RANK, "ranks[0] is " + std::to_string(size));
  expect_error(MPI_Group_incl(world, 1, nullptr, &made), MPI_ERR_ARG, "ranks is a null pointer");
  int ranges[3][3] = {{0, 0, 0}, {0, size, 1}, {1, 0, 1}};
  expect_error(MPI_Group_range_incl(world, 1, &ranges[0], &made), MPI_ERR_ARG, "a stride cannot be 0");
  expect_error(MPI_Group_range_incl(world, 1, &ranges[1], &made), MPI_ERR_RANK, "but the group has");
  expect_error(MPI_Group_range_excl(world, 1, &ranges[2], &made), MPI_ERR_ARG, "leads away");
  MPI_Group_incl(world, 1, &rank, &made);
  MPI_Group stale = made;
  MPI_Group_free(&made);
  expect_error(MPI_Group_free(&stale), MPI_ERR_GROUP, "has been freed");
}

class Communicators : public CommJob {
 protected:
  Communicators() { MPI_Info_create(&info); }
  ~Communicators() override { MPI_Info_free(&info); }

  Ranks on_this_node() {
    using Name = std::array<char, MPI_MAX_PROCESSOR_NAME>;
    std::vector<Name> names(size);
    int unused = 0;
    MPI_Get_processor_name(names[rank].data(), &unused);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names.data(), sizeof(Name), MPI_CHAR, comm);
    return ranks_that([&](int other) { return names[other] == names[rank]; });
  }

  MPI_Comm split_by(int type) {
    MPI_Comm_split_type(comm, type, 0, info, &made);
    return made;
  }

  MPI_Info info = MPI_INFO_NULL;
  MPI_Comm made = MPI_COMM_NULL;
};

TEST_F(Communicators, SplitGivesEvenlySpacedAndIrregularParts) {
  MPI_Comm_split(comm, rank % 8, -rank, &made);
  expect_made(made, reversed(ranks_that([&](int other) { return other % 8 == rank % 8; })));
  const auto color = [](int of) { return of % 5 == 4 ? MPI_UNDEFINED : of * of % 11; };
  MPI_Comm_split(comm, color(rank), rank % 3, &made);
  Ranks alike = ranks_that([&](int other) { return color(other) == color(rank) && color(rank) != MPI_UNDEFINED; });
  std::ranges::stable_sort(alike, {}, [](int other) { return other % 3; });
  expect_made(made, alike);
}

TEST_F(Communicators, EachWayOfCreatingFromAGroupAgrees) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 8; ++trial) {
    const Ranks chosen = random_subset(size, random);
    const Ranks own_part = has(chosen, rank) ? chosen : without(ranks_below(size), chosen);
    MPI_Comm_create(comm, group_of(chosen), &made);
    expect_made(made, chosen);
    MPI_Comm_create(comm, group_of(own_part), &made);
    expect_made(made, own_part);
    MPI_Comm_create_from_group(group_of(own_part), "a tag", info, MPI_ERRORS_RETURN, &made);
    expect_made(made, own_part);
    // The others go on to the next trial's calls, whose contexts must not depend on this one.
    if (!has(chosen, rank)) continue;
    MPI_Comm_create_group(comm, group_of(chosen), 7, &made);
    expect_made(made, chosen);
  }
}

TEST_F(Communicators, TwoFromOneGroupAndTagKeepTheirMessagesApart) {
  std::array<MPI_Comm, 2> twins{};
  for (MPI_Comm& twin : twins) MPI_Comm_create_group(comm, group_of(comm), 0, &twin);
  const Ranks sent{0, 1};
  std::array<MPI_Request, 2> requests{};
  for (const int index : {0, 1}) MPI_Isend(&sent[index], 1, MPI_INT, next, 0, twins[index], &requests[index]);
  for (const int index : {1, 0}) {
    int heard = -1;
    MPI_Recv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, twins[index], MPI_STATUS_IGNORE);
    EXPECT_EQ(heard, index);
  }
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  for (MPI_Comm& twin : twins) MPI_Comm_free(&twin);
}

TEST_F(Communicators, ComparisonLooksAtContextThenOrder) {
  EXPECT_EQ(compared(comm, comm), MPI_IDENT);
  EXPECT_EQ(compared(comm, MPI_COMM_WORLD), MPI_CONGRUENT);
  EXPECT_EQ(compared(comm, MPI_COMM_SELF), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
  MPI_Comm_split(comm, 0, -rank, &made);
  EXPECT_EQ(compared(comm, made), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
  MPI_Comm_free(&made);
}

TEST_F(Communicators, AHundredThousandLiveAtOnce) {
  std::vector<MPI_Comm> many(100'000);
  for (MPI_Comm& one : many) MPI_Comm_dup(comm, &one);
  expect_comm(many.front(), ranks_below(size), ranks_below(size));
  expect_comm(many.back(), ranks_below(size), ranks_below(size));
  for (MPI_Comm& one : many) MPI_Comm_free(&one);
}

TEST_F(Communicators, HintsAreKeptButNotInherited) {
  const char* key = "mpi_assert_no_any_tag";
  MPI_Info_set(info, key, "true");
  MPI_Info_set(info, "unknown", "true");
  MPI_Comm_dup_with_info(comm, info, &made);
  EXPECT_EQ(hint_of(made, key), "true");
  EXPECT_EQ(hint_of(made, "unknown"), "unset");
  std::array<MPI_Comm, 2> copies{};
  std::array<MPI_Request, 2> requests{};
  MPI_Comm_idup(made, &copies[0], &requests[0]);
  MPI_Comm_idup_with_info(made, info, &copies[1], &requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(hint_of(copies[0], key), "false");
  EXPECT_EQ(hint_of(copies[1], key), "true");
  MPI_Comm_set_info(made, MPI_INFO_NULL);
  EXPECT_EQ(hint_of(made, key), "true");
  MPI_Info_set(info, key, "false");
  MPI_Comm_set_info(made, info);
  EXPECT_EQ(hint_of(made, key), "false");
  for (MPI_Comm each : {made, copies[0], copies[1]}) expect_made(each, ranks_below(size));
}

TEST_F(Communicators, SharedMemoryMeansTheSameNode) {
  const Ranks node = on_this_node();
  expect_made(split_by(MPI_COMM_TYPE_SHARED), node);
  expect_made(split_by(rank == 0 ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED), without(node, {0}));
  EXPECT_EQ(split_by(MPI_COMM_TYPE_HW_GUIDED), MPI_COMM_NULL);
  MPI_Info_set(info, "mpi_pset_name", "mpi://SELF");
  expect_made(split_by(MPI_COMM_TYPE_RESOURCE_GUIDED), {rank});
  MPI_Info_set(info, "mpi_hw_resource_type", "mpi_shared_memory");
  expect_made(split_by(MPI_COMM_TYPE_HW_GUIDED), node);
  MPI_Info_set(info, "mpi_hw_resource_type", "no such hardware");
  EXPECT_EQ(split_by(MPI_COMM_TYPE_RESOURCE_GUIDED), MPI_COMM_NULL);
}

TEST_F(Communicators, AGuidedSplitTakesThoseConfinedToTheHardware) {
  const Ranks node = on_this_node();
  MPI_Info hardware;
  MPI_Get_hw_resource_info(&hardware);
  EXPECT_EQ(value_in(hardware, "hwloc://Machine"), "true");
  for (const char* kind : {"hwloc://Machine", "hwloc://NUMANode", "hwloc://L2Cache", "hwloc://Core", "hwloc://PU"}) {
    MPI_Info_set(info, "mpi_hw_resource_type", kind);
    EXPECT_EQ(split_by(MPI_COMM_TYPE_HW_GUIDED) != MPI_COMM_NULL, value_in(hardware, kind) == "true") << kind;
    if (made == MPI_COMM_NULL) continue;
    EXPECT_EQ(without(members_of(group_of(made)), node), Ranks{});
    MPI_Comm_free(&made);
  }
  MPI_Info_free(&hardware);
}

TEST_F(Communicators, AnUnguidedSplitGivesAStrictPartAndNamesIt) {
  const Ranks node = on_this_node();
  if (split_by(MPI_COMM_TYPE_HW_UNGUIDED) == MPI_COMM_NULL) {
    EXPECT_EQ(length(node), size);
    return;
  }
  EXPECT_LT(size_of(made), size);
  EXPECT_EQ(value_in(info, "mpi_hw_resource_type") == "hwloc://Machine", length(node) < size);
  expect_made(made, length(node) < size ? node : members_of(group_of(made)));
}

TEST_F(Communicators, BadArgumentsAreExplained) {
  int number = 0;
  expect_error(MPI_Comm_remote_size(comm, &number), MPI_ERR_COMM, "is not an intercommunicator");
  made = comm;
  expect_error(MPI_Comm_split_type(comm, 5, 0, info, &made), MPI_ERR_ARG, "split_type is 5");
  EXPECT_EQ(made, MPI_COMM_NULL);
  expect_error(MPI_Comm_create_group(comm, group_of(comm), -1, &made), MPI_ERR_TAG, "tag is -1");
  expect_error(MPI_Intercomm_create(comm, size, comm, 0, 0, &made), MPI_ERR_RANK, "local_leader is");
  expect_error(MPI_Intercomm_create(comm, 0, comm, 0, 0, &made), MPI_ERR_COMM, "must be disjoint");
  if (size > 1) expect_error(MPI_Comm_create(MPI_COMM_SELF, group_of(comm), &made), MPI_ERR_GROUP, "is not a member");
}

// One side is every third rank, and each side's leader is its last member.
class Intercommunicators : public CommJob {
 protected:
  void SetUp() override {
    if (size == 1) GTEST_SKIP() << "needs two ranks";
    MPI_Comm side;
    MPI_Comm_split(comm, is_low ? 0 : 1, 0, &side);
    const bool is_leader = rank == own.back();
    MPI_Intercomm_create(side, length(own) - 1, is_leader ? comm : MPI_COMM_NULL, others.back(), 3, &inter);
    MPI_Comm_free(&side);
  }
  void TearDown() override {
    if (inter != MPI_COMM_NULL) MPI_Comm_free(&inter);
  }

  const bool is_low = rank % 3 == 0;
  const Ranks own = ranks_that([this](int other) { return (other % 3 == 0) == is_low; });
  const Ranks others = without(ranks_below(size), own);
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm made = MPI_COMM_NULL;
};

TEST_F(Intercommunicators, KnowBothGroupsAndCanBeDuplicated) {
  expect_comm(inter, own, others);
  int remote_size = 0;
  MPI_Comm_remote_size(inter, &remote_size);
  EXPECT_EQ(remote_size, length(others));
  MPI_Group* remote = new_group();
  MPI_Comm_remote_group(inter, remote);
  EXPECT_EQ(members_of(*remote), others);
  MPI_Comm_dup(inter, &made);
  EXPECT_EQ(compared(inter, made), MPI_CONGRUENT);
  expect_made(made, own, others);
  expect_error(MPI_Comm_create_group(inter, *remote, 0, &made), MPI_ERR_COMM, "is an intercommunicator");
}

TEST_F(Intercommunicators, AreMadeFromGroupsUnlessOneIsEmpty) {
  MPI_Intercomm_create_from_groups(group_of(own), 0, rank == own[0] ? group_of(others) : MPI_GROUP_NULL, 0, "both",
                                   MPI_INFO_NULL, MPI_ERRORS_RETURN, &made);
  expect_made(made, own, others);
  MPI_Intercomm_create_from_groups(group_of(own), 0, MPI_GROUP_EMPTY, 0, "one", MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                   &made);
  EXPECT_EQ(made, MPI_COMM_NULL);
}

TEST_F(Intercommunicators, MergeInTheOrderAskedFor) {
  MPI_Intercomm_merge(inter, is_low ? 1 : 0, &made);
  expect_made(made, is_low ? joined(others, own) : joined(own, others));
  MPI_Intercomm_merge(inter, 0, &made);
  expect_made(made, is_low ? joined(own, others) : joined(others, own));
}

TEST_F(Intercommunicators, SplitAndCreatePairUpTheSidesParts) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 8; ++trial) {
    const Ranks chosen = random_subset(size, random);
    MPI_Comm_create(inter, group_of(without(chosen, others)), &made);
    expect_made(made, without(chosen, others), without(chosen, own));
    const auto key = static_cast<int>(std::ranges::find(chosen, rank) - chosen.begin());
    MPI_Comm_split(inter, has(chosen, rank) ? rank % 2 : MPI_UNDEFINED, key, &made);
    const Ranks alike = without(chosen, ranks_that([&](int other) { return other % 2 != rank % 2; }));
    expect_made(made, without(alike, others), without(alike, own));
  }
}

TEST_F(Communicators, CreatingFromAGroupReportsToTheGivenHandler) {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  const std::string tag(MPI_MAX_STRINGTAG_LEN, 'x');
  expect_error(MPI_Comm_create_from_group(group_of(comm), tag.c_str(), info, MPI_ERRORS_RETURN, &made), MPI_ERR_ARG,
               "stringtag has 1024 characters");
  expect_error(
      MPI_Intercomm_create_from_groups(group_of(comm), size, group_of(comm), 0, "", info, MPI_ERRORS_RETURN, &made),
      MPI_ERR_RANK, "local_leader is");
}

}  // namespace
}  // namespace weft::test
