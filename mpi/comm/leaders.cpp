#include "mpi/comm/leaders.hpp"

#include <algorithm>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/comm/note.hpp"
#include "mpi/p2p/send_receive.hpp"

namespace weft {
namespace {

using Length = Little<std::uint64_t>;

// A group is written as these, one for each stretch of evenly spaced members.
struct Stretch {
  Little<std::uint32_t> job;
  Little<std::int32_t> first;
  Little<std::int32_t> stride;
  Little<std::int32_t> count;
};

Stretch stretch_from(const Group& group, int rank) {
  const PeerId first = group[rank];
  if (group.is_strided()) return {first.job, first.rank, group.stride(), group.size() - rank};
  const int stride = rank + 1 < group.size() ? group[rank + 1].rank - first.rank : 1;
  int end = rank + 1;
  while (end < group.size() && group[end].job == first.job && group[end].rank - group[end - 1].rank == stride) ++end;
  return {first.job, first.rank, stride, end - rank};
}

Buffer buffer_of(std::string_view note) { return {note.data(), note.size()}; }

}  // namespace

std::string swap_notes(Process& process, Context channel, PeerId other_leader, std::string_view note) {
  const bool is_first = number_of(process.self()) < number_of(other_leader);
  const auto pair =
      make_ref<Group>(is_first ? std::vector{process.self(), other_leader} : std::vector{other_leader, process.self()});
  const Ref<Comm> bridge = meeting_of(process, *pair, channel);
  const int other = 1 - bridge->rank;
  Length own_length = note.size();
  Length length = 0;
  sendrecv(Buffer::of(own_length), other, 0, Buffer::of(length), other, 0, *bridge, MPI_STATUS_IGNORE);
  std::string answer(length, '\0');
  sendrecv(buffer_of(note), other, 0, buffer_of(answer), other, 0, *bridge, MPI_STATUS_IGNORE);
  return answer;
}

std::string share_note(Comm& comm, int leader, std::string note) {
  Length length = note.size();
  run_collective(comm, bcast, Buffer::of(length), leader);
  note.resize(length);
  run_collective(comm, bcast, buffer_of(note), leader);
  return note;
}

std::string swap_sides(Comm& inter, Context channel, std::string_view note) {
  return share_note(*inter.local, 0,
                    inter.rank == 0 ? swap_notes(inter.process, channel, (*inter.peers)[0], note) : "");
}

std::string encode_group(const Group& group) {
  std::string note;
  for (int rank = 0; rank < group.size();) {
    const Stretch stretch = stretch_from(group, rank);
    note += note_of(stretch);
    rank += stretch.count;
  }
  return note;
}

Ref<Group> decode_group(std::string_view note) {
  GroupBuilder members;
  while (!note.empty()) {
    const auto stretch = take_from<Stretch>(note);
    const RankRange ranks{stretch.first, stretch.stride, stretch.count};
    for (int index = 0; index < ranks.count; ++index) members.add({stretch.job, ranks[index]});
  }
  return members.finish();
}

Context unique_context(Process& process) {
  return Context::root(Purpose::unique).derive(number_of(process.self())).derive(++process.unique_contexts);
}

Ref<Comm> meeting_of(Process& process, Group& group, Context channel) {
  const std::optional<int> rank = group.rank_of(process.self());
  if (!rank) fail(MPI_ERR_GROUP, "the calling process is not a member of the group");
  return make_ref<Comm>(process, &group, *rank, channel.derive(encode_group(group)),
                        process.errhandlers.find(MPI_ERRORS_ARE_FATAL));
}

}  // namespace weft
