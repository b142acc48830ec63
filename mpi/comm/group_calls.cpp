#include "mpi/comm/group_calls.hpp"

#include <algorithm>

#include "mpi/core/process.hpp"

namespace weft {
namespace {

template <class Predicate>
Ref<Group> members_that(const Group& group, Predicate is_wanted) {
  GroupBuilder wanted(group);
  for (int rank = 0; rank < group.size(); ++rank) {
    if (is_wanted(group[rank])) wanted.add(group[rank]);
  }
  return wanted.finish();
}

}  // namespace

std::optional<int> group_rank(Process& process, const Group& group) { return group.rank_of(process.self()); }

void group_translate_ranks(const Group& from, std::span<const int> ranks, const Group& to, int* translated) {
  std::ranges::transform(ranks, translated, [&](int rank) {
    return rank == MPI_PROC_NULL ? rank : to.rank_of(from[rank]).value_or(MPI_UNDEFINED);
  });
}

std::optional<int> first_outsider(const Group& part, const Group& whole) {
  // Evenly spaced members lie among evenly spaced ones if the first two and the last do.
  if (part.is_strided() && whole.is_strided() && part.size() > 2 && whole.contains(part[0]) &&
      whole.contains(part[1]) && whole.contains(part[part.size() - 1])) {
    return std::nullopt;
  }
  for (int rank = 0; rank < part.size(); ++rank) {
    if (!whole.contains(part[rank])) return rank;
  }
  return std::nullopt;
}

int group_compare(const Group& first, const Group& second) {
  if (first == second) return MPI_IDENT;
  return first.size() == second.size() && !first_outsider(first, second) ? MPI_SIMILAR : MPI_UNEQUAL;
}

int comm_compare(const Comm& first, const Comm& second) {
  static_assert(MPI_IDENT < MPI_CONGRUENT && MPI_CONGRUENT < MPI_SIMILAR && MPI_SIMILAR < MPI_UNEQUAL);
  if (&first == &second) return MPI_IDENT;
  return std::max(
      {MPI_CONGRUENT, group_compare(*first.group, *second.group), group_compare(*first.peers, *second.peers)});
}

Ref<Group> group_union(const Group& first, const Group& second) {
  GroupBuilder both(first.size() > 0 ? first : second);
  for (int rank = 0; rank < first.size(); ++rank) both.add(first[rank]);
  for (int rank = 0; rank < second.size(); ++rank) {
    if (!first.contains(second[rank])) both.add(second[rank]);
  }
  return both.finish();
}

Ref<Group> group_intersection(const Group& first, const Group& second) {
  return members_that(first, [&](PeerId member) { return second.contains(member); });
}

Ref<Group> group_difference(const Group& first, const Group& second) {
  return members_that(first, [&](PeerId member) { return !second.contains(member); });
}

Ref<Group> group_excl(const Group& group, std::span<const int> ranks) {
  return group_difference(group, *group.select(ranks));
}

Ref<Group> group_range_incl(const Group& group, std::span<const RankRange> ranges) {
  if (ranges.size() == 1) return group.select(ranges.front());
  GroupBuilder included(group);
  for (const RankRange& range : ranges) {
    for (int index = 0; index < range.count; ++index) included.add(group[range[index]]);
  }
  return included.finish();
}

Ref<Group> group_range_excl(const Group& group, std::span<const RankRange> ranges) {
  return group_difference(group, *group_range_incl(group, ranges));
}

void group_free(Process& process, Owned<Group, MPI_Group> group) { group.free(process.groups); }

}  // namespace weft
