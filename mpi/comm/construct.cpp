#include "mpi/comm/construct.hpp"

#include <optional>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/comm/group_calls.hpp"
#include "mpi/comm/hints.hpp"
#include "mpi/comm/intercomm.hpp"
#include "mpi/comm/leaders.hpp"
#include "mpi/core/process.hpp"
#include "mpi/core/session_calls.hpp"

namespace weft {
namespace {

// No count is common to the members of an arbitrary group, so its first member picks the context.
Ref<Comm> create_among(Process& process, Group& group, Context channel, const Ref<Errhandler>& errhandler) {
  const Ref<Comm> meeting = meeting_of(process, group, channel);
  Little<std::uint64_t> bits = unique_context(process).bits();
  run_collective(*meeting, bcast, Buffer::of(bits), 0);
  return make_ref<Comm>(process, &group, meeting->rank, Context::from_bits(bits), errhandler);
}

Request* finish_idup(Comm& made, MPI_Comm& duplicate) {
  duplicate = made.process.comms.publish(made);
  return new (made.process.pool) FinishedRequest;
}

}  // namespace

Ref<Comm> comm_dup(Comm& comm) {
  const Context context = comm.next_child_context();
  Ref<Comm> copy = comm.is_inter() ? make_intercomm(comm, comm.group, comm.rank, comm.peers, context)
                                   : make_ref<Comm>(comm.process, comm.group, comm.rank, context, comm.errhandler);
  copy->topology = comm.topology;
  copy_attributes(comm.process, comm, *copy);
  return copy;
}

Ref<Comm> comm_dup_with_info(Comm& comm, const Info& hints) { return with_hints(comm_dup(comm), hints); }

Request* comm_idup(Comm& comm, MPI_Comm& duplicate) { return finish_idup(*comm_dup(comm), duplicate); }

Request* comm_idup_with_info(Comm& comm, const Info& hints, MPI_Comm& duplicate) {
  return finish_idup(*comm_dup_with_info(comm, hints), duplicate);
}

Ref<Comm> comm_create(Comm& comm, Group& group) {
  const Context context = comm.next_child_context();
  const std::optional<int> rank = group_rank(comm.process, group);
  if (comm.is_inter()) {
    const Ref<Group> remote = decode_group(swap_sides(comm, context, encode_group(group)));
    return rank && remote->size() > 0 ? make_intercomm(comm, &group, *rank, remote, context) : Ref<Comm>();
  }
  if (!rank) return {};
  // Members may pass different groups if those are disjoint.
  return make_ref<Comm>(comm.process, &group, *rank, context.derive(number_of(group[0])), comm.errhandler);
}

Ref<Comm> comm_create_group(Comm& comm, Group& group, int tag) {
  comm.has_offspring = true;
  if (!group_rank(comm.process, group)) return {};
  return create_among(comm.process, group, comm.context.aside(Purpose::subgroup).derive(tag), comm.errhandler);
}

Ref<Comm> comm_create_from_group(Process& process, Group& group, std::string_view tag, const Info& hints,
                                 Errhandler& errhandler) {
  if (group.size() == 0) return {};
  const Ref<Comm> made = create_among(process, group, Context::root(Purpose::subgroup).derive(tag), &errhandler);
  connect_sessions(*made);
  return with_hints(made, hints);
}

void comm_free(Process& process, Owned<Comm, MPI_Comm> comm) {
  if (process.comms.is_predefined(comm.object)) fail(MPI_ERR_COMM, "a predefined communicator cannot be freed");
  delete_attributes(process, comm.object);
  comm.free(process.comms);
}

}  // namespace weft
