// The checks for groups, and for the arguments of the calls that make communicators.
#pragma once

#include <span>
#include <vector>

#include "mpi/api/arguments.hpp"
#include "mpi/comm/intercomm.hpp"

namespace weft::arg {

// An array of the program's, which may be null if it is empty.
template <class T>
std::span<T> array_of(Process& process, Named<T*> array, std::size_t length) {
  return {length > 0 ? pointer(process, array) : nullptr, length};
}

// `name[index]` is `rank`, which must be one of the `size` that `owner` has.
void check_rank_at(const char* name, std::size_t index, int rank, int size, const char* owner);

std::span<const int> distinct_ranks(Process& process, Named<int> count, Named<const int*> ranks, const Group& group);
std::span<const int> ranks_or_nobody(Process& process, Named<int> count, Named<const int*> ranks, const Group& group);
int* translated_ranks(Process& process, Named<int*> place, std::span<const int> ranks);
using RangeTriplet = int[3];  // NOLINT(modernize-avoid-c-arrays): the standard's type
std::vector<RankRange> rank_ranges(Process& process, Named<int> count, Named<RangeTriplet*> ranges, const Group& group);

Comm& intracomm(Process& process, Named<MPI_Comm> handle);
Comm& intercomm(Process& process, Named<MPI_Comm> handle);
Group& subgroup(Process& process, Named<MPI_Group> handle, const Comm& comm);
int member(Process& process, Named<int> rank, const Comm& comm);
int split_type(Process& process, Named<int> type);

// These arguments count only at the leader.
OtherLeader other_leader(Process& process, Named<MPI_Comm> bridge, Named<int> rank, Named<int> tag, const Comm& local,
                         int leader);

}  // namespace weft::arg
