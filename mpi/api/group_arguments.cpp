#include "mpi/api/group_arguments.hpp"

#include <cstdint>

#include "mpi/api/p2p_arguments.hpp"
#include "mpi/comm/group_calls.hpp"

namespace weft::arg {
namespace {

std::string ranks_text(int size) {
  if (size == 0) return "no ranks";
  return size == 1 ? "only rank 0" : text("ranks 0 to ", size - 1);
}

// Refuses a rank that the array `name` names twice.
class Repeats {
 public:
  Repeats(const char* name, const Group& group) : name_(name), is_named_(group.size()) {}

  void check(std::size_t index, int rank) {
    if (is_named_[rank]) fail(MPI_ERR_RANK, name_, '[', index, "] names rank ", rank, " a second time");
    is_named_[rank] = true;
  }

 private:
  const char* name_;
  std::vector<bool> is_named_;
};

// The last rank of a triplet need not be in the group if the stride passes over it.
RankRange rank_range(const char* name, std::size_t index, const RangeTriplet& triplet, const Group& group) {
  const auto [first, last, stride] = triplet;
  const auto shown = [&] {
    return text(name, '[', index, "] is (", triplet[0], ", ", triplet[1], ", ", triplet[2], ')');
  };
  if (stride == 0) fail(MPI_ERR_ARG, shown().c_str(), ", but a stride cannot be 0");
  if (stride > 0 ? last < first : last > first)
    fail(MPI_ERR_ARG, shown().c_str(), ", whose stride leads away from its end");
  const std::int64_t steps = (std::int64_t{last} - first) / stride;
  for (const std::int64_t rank : {std::int64_t{first}, first + steps * stride}) {
    if (rank < 0 || rank >= group.size())
      fail(MPI_ERR_RANK, shown().c_str(), ", but the group has ", ranks_text(group.size()).c_str());
  }
  return {first, stride, static_cast<int>(steps + 1)};
}

}  // namespace

std::span<const int> ranks_in(Process& process, Named<const int*> array, std::size_t length, ValidRanks valid) {
  const std::span<const int> ranks = array_of(process, array, length);
  for (std::size_t index = 0; index < length; ++index) {
    const int rank = ranks[index];
    if ((rank >= 0 && rank < valid.count) || (rank == MPI_PROC_NULL && valid.or_nobody)) continue;
    fail(MPI_ERR_RANK, array.name, '[', index, "] is ", rank, ", but ", valid.owner, " has ",
         ranks_text(valid.count).c_str());
  }
  return ranks;
}

std::span<const int> distinct_ranks(Process& process, Named<int> count, Named<const int*> ranks, const Group& group) {
  const std::span<const int> all =
      ranks_in(process, ranks, not_negative(count, MPI_ERR_ARG), {group.size(), "the group"});
  Repeats repeats(ranks.name, group);
  for (std::size_t index = 0; index < all.size(); ++index) repeats.check(index, all[index]);
  return all;
}

std::span<const int> ranks_or_nobody(Process& process, Named<int> count, Named<const int*> ranks, const Group& group) {
  return ranks_in(process, ranks, not_negative(count, MPI_ERR_ARG),
                  {.count = group.size(), .owner = "the group", .or_nobody = true});
}

int* translated_ranks(Process& process, Named<int*> place, std::span<const int> ranks) {
  return array_of(process, place, ranks.size()).data();
}

std::vector<RankRange> rank_ranges(Process& process, Named<int> count, Named<RangeTriplet*> ranges,
                                   const Group& group) {
  std::vector<RankRange> checked;
  Repeats repeats(ranges.name, group);
  for (const RangeTriplet& triplet : array_of(process, ranges, not_negative(count, MPI_ERR_ARG))) {
    const RankRange range = rank_range(ranges.name, checked.size(), triplet, group);
    for (int step = 0; step < range.count; ++step) repeats.check(checked.size(), range[step]);
    checked.push_back(range);
  }
  return checked;
}

Comm& intracomm(Process& process, Named<MPI_Comm> handle) {
  Comm& comm = object(process, handle);
  if (comm.is_inter()) fail(MPI_ERR_COMM, handle.name, " is an intercommunicator, which this call does not take");
  return comm;
}

Comm& intercomm(Process& process, Named<MPI_Comm> handle) {
  Comm& comm = object(process, handle);
  if (!comm.is_inter()) fail(MPI_ERR_COMM, handle.name, " is not an intercommunicator");
  return comm;
}

Group& subgroup(Process& process, Named<MPI_Group> handle, const Comm& comm) {
  Group& group = object(process, handle);
  if (const std::optional<int> rank = first_outsider(group, *comm.group)) {
    fail(MPI_ERR_GROUP, "rank ", *rank, " of ", handle.name, " is not a member of ", comm.label());
  }
  return group;
}

int member(Process& /*process*/, Named<int> rank, const Comm& comm) {
  if (!is_rank(rank.value, comm)) fail_rank(MPI_ERR_RANK, rank, comm, "");
  return rank.value;
}

int split_type(Process& /*process*/, Named<int> type) {
  for (const int valid : {MPI_UNDEFINED, MPI_COMM_TYPE_SHARED, MPI_COMM_TYPE_HW_UNGUIDED, MPI_COMM_TYPE_HW_GUIDED,
                          MPI_COMM_TYPE_RESOURCE_GUIDED}) {
    if (type.value == valid) return valid;
  }
  fail(MPI_ERR_ARG, type.name, " is ", type.value, ", but it must be an MPI_COMM_TYPE_ constant or MPI_UNDEFINED");
}

Info* optional_info(Process& process, Named<MPI_Info> info) {
  return info.value == MPI_INFO_NULL ? nullptr : &object(process, info);
}

std::string_view string_tag(Process& process, Named<const char*> tag) {
  const std::string_view characters = pointer(process, tag);
  if (characters.size() >= MPI_MAX_STRINGTAG_LEN) {
    fail(MPI_ERR_ARG, tag.name, " has ", characters.size(), " characters, but the most is ", MPI_MAX_STRINGTAG_LEN - 1);
  }
  return characters;
}

Group& own_group(Process& process, Named<MPI_Group> handle) {
  Group& group = object(process, handle);
  if (group.size() > 0 && !group_rank(process, group)) {
    fail(MPI_ERR_GROUP, "the calling process is not a member of ", handle.name);
  }
  return group;
}

int group_leader(Process& /*process*/, Named<int> rank, const Group& group) {
  if (group.size() > 0 && (rank.value < 0 || rank.value >= group.size())) {
    fail(MPI_ERR_RANK, rank.name, " is ", rank.value, ", but its group has ", ranks_text(group.size()).c_str());
  }
  return rank.value;
}

std::optional<PeerId> leader_in_group(Process& process, Named<MPI_Group> remote, Named<int> rank, const Group& local,
                                      int leader) {
  if (local.size() == 0 || remote.value == MPI_GROUP_EMPTY) return std::nullopt;
  if (local[leader] != process.self()) return PeerId{};
  const Group& group = object(process, remote);
  return group[group_leader(process, rank, group)];
}

AtRoot<OtherLeader> other_leader(Process& process, Named<MPI_Comm> bridge, Named<int> rank, Named<int> tag) {
  return [=, &process] {
    const Comm& comm = object(process, bridge);
    return OtherLeader{(*comm.peers)[member(process, rank, comm)],
                       comm.context.aside(Purpose::leaders).derive(send_tag(process, tag))};
  };
}

}  // namespace weft::arg
