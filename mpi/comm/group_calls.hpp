// The calls on groups. None of them communicates.
#pragma once

#include <mpi.h>

#include <optional>
#include <span>

#include "mpi/comm/comm.hpp"
#include "mpi/core/handles.hpp"

namespace weft {

inline int group_size(const Group& group) { return group.size(); }
// This process's rank, if it is a member.
std::optional<int> group_rank(Process& process, const Group& group);
void group_translate_ranks(const Group& from, std::span<const int> ranks, const Group& to, int* translated);
int group_compare(const Group& first, const Group& second);
int comm_compare(const Comm& first, const Comm& second);

// The rank of the first member of `part` that `whole` lacks.
std::optional<int> first_outsider(const Group& part, const Group& whole);

Ref<Group> group_union(const Group& first, const Group& second);
Ref<Group> group_intersection(const Group& first, const Group& second);
Ref<Group> group_difference(const Group& first, const Group& second);

// No rank is named twice.
inline Ref<Group> group_incl(const Group& group, std::span<const int> ranks) { return group.select(ranks); }
Ref<Group> group_excl(const Group& group, std::span<const int> ranks);
Ref<Group> group_range_incl(const Group& group, std::span<const RankRange> ranges);
Ref<Group> group_range_excl(const Group& group, std::span<const RankRange> ranges);

void group_free(Process& process, Owned<Group, MPI_Group> group);

}  // namespace weft
