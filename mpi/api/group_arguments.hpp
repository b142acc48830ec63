// The checks for groups, and for the arguments of the calls that make communicators.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mpi/api/arguments.hpp"
#include "mpi/comm/intercomm.hpp"

namespace weft::arg {

// An array of the program's, which may be null if it is empty.
template <class T>
std::span<T> array_of(Process& process, Named<T*> array, std::size_t length) {
  return {length > 0 ? pointer(process, array) : nullptr, length};
}

struct ValidRanks {
  int count;
  const char* owner;
  bool or_nobody = false;  // whether MPI_PROC_NULL is valid too
};
std::span<const int> ranks_in(Process& process, Named<const int*> array, std::size_t length, ValidRanks valid);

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
Info* optional_info(Process& process, Named<MPI_Info> info);
std::string_view string_tag(Process& process, Named<const char*> tag);

// The group of the calling process, unless it is empty.
Group& own_group(Process& process, Named<MPI_Group> handle);
int group_leader(Process& process, Named<int> rank, const Group& group);

// These arguments count only at the leader, except that any member may say that the other group is empty.
std::optional<PeerId> leader_in_group(Process& process, Named<MPI_Group> remote, Named<int> rank, const Group& local,
                                      int leader);
AtRoot<OtherLeader> other_leader(Process& process, Named<MPI_Comm> bridge, Named<int> rank, Named<int> tag);

}  // namespace weft::arg
