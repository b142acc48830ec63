#include "mpi/comm/intercomm.hpp"

#include <algorithm>

#include "mpi/comm/group_calls.hpp"
#include "mpi/comm/hints.hpp"
#include "mpi/comm/leaders.hpp"
#include "mpi/comm/note.hpp"
#include "mpi/core/process.hpp"
#include "mpi/core/session_calls.hpp"
#include "mpi/dynamic/meeting.hpp"

namespace weft {
namespace {

using ContextBits = Little<std::uint64_t>;

// The other side's description, with the one of the two proposed contexts that both leaders pick.
std::string agree(std::string_view own_side, std::string_view other_side) {
  const std::uint64_t own = take_from<ContextBits>(own_side);
  const std::uint64_t other = take_from<ContextBits>(other_side);
  return text(note_of(ContextBits(std::min(own, other))), other_side);
}

}  // namespace

std::string describe_side(Comm& local) {
  return note_of(ContextBits(unique_context(local.process).bits())) + encode_group(*local.group);
}

Ref<Comm> join_sides(Comm& local, int leader, std::string_view own_side, std::string_view other_side) {
  const std::string agreed = share_note(local, leader, local.rank == leader ? agree(own_side, other_side) : "");
  std::string_view note = agreed;
  const Context context = Context::from_bits(take_from<ContextBits>(note));
  const Ref<Group> remote = decode_group(note);
  if (const int shared = group_intersection(*local.group, *remote)->size(); shared > 0) {
    fail(MPI_ERR_COMM, "the two groups must be disjoint, but ", shared, " of their processes are in both");
  }
  local.has_offspring = true;
  return make_intercomm(local, local.group, local.rank, remote, context);
}

Ref<Comm> make_intercomm(const Comm& parent, const Ref<Group>& group, int rank, const Ref<Group>& remote,
                         Context context) {
  const Context own = context.aside(Purpose::one_side).derive(number_of((*group)[0]));
  return make_ref<Comm>(make_ref<Comm>(parent.process, group, rank, own, parent.errhandler), remote, context,
                        parent.errhandler);
}

Ref<Comm> intercomm_create(Comm& local, int leader, const AtRoot<OtherLeader>& find_other) {
  OtherLeader other;
  std::string side;
  share_from_root(local, leader, [&] {
    other = find_other();
    side = describe_side(local);
    return std::string();
  });
  const Swap swap = [&](const std::string& note) {
    // A leader that names itself has overlapping groups, which its whole side then reports.
    return other.peer == local.process.self() ? note : swap_notes(local.process, other.channel, other.peer, note);
  };
  Ref<Comm> inter = join_sides(local, leader, side, local.rank == leader ? swap(side) : "");
  introduce(local, leader, *inter->peers, swap);
  return inter;
}

Ref<Comm> intercomm_create_from_groups(Process& process, Group& local, int leader, std::optional<PeerId> other_leader,
                                       std::string_view tag, const Info& hints, Errhandler& errhandler) {
  if (!other_leader) return {};
  const Ref<Comm> side = meeting_of(process, local, Context::root(Purpose::one_side).derive(tag));
  side->errhandler = &errhandler;
  const Ref<Comm> made = intercomm_create(
      *side, leader, [&] { return OtherLeader{*other_leader, Context::root(Purpose::leaders).derive(tag)}; });
  connect_sessions(*made);
  return with_hints(made, hints);
}

Ref<Comm> intercomm_merge(Comm& inter, int high) {
  const Context context = inter.next_child_context();
  // Only the leaders' values count, so that all agree on the order whatever the others pass.
  const std::string own = share_note(*inter.local, 0, high != 0 ? "1" : "0");
  const std::string other = swap_sides(inter, context, own);
  const bool is_first = own != other ? own < other : number_of((*inter.group)[0]) < number_of((*inter.peers)[0]);
  const Ref<Group> both = is_first ? group_union(*inter.group, *inter.peers) : group_union(*inter.peers, *inter.group);
  return make_ref<Comm>(inter.process, both, (is_first ? 0 : inter.peers->size()) + inter.rank, context,
                        inter.errhandler);
}

}  // namespace weft
