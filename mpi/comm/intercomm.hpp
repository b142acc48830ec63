// Making intercommunicators, and merging their sides.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mpi/comm/comm.hpp"
#include "mpi/dynamic/meeting.hpp"

namespace weft {

class Info;

// An intercommunicator is made in three steps. Each side's leader calls describe_side(). The two leaders swap the
// results by any means. All members of each side call join_sides(), where only the leader's descriptions count.
std::string describe_side(Comm& local);
Ref<Comm> join_sides(Comm& local, int leader, std::string_view own_side, std::string_view other_side);

// Sends nothing. All members of both groups give one `context`, which is in no other use. The error handler is that
// of `parent`.
Ref<Comm> make_intercomm(const Comm& parent, const Ref<Group>& group, int rank, const Ref<Group>& remote,
                         Context context);

// Where a leader finds the other side's.
struct OtherLeader {
  PeerId peer;
  Context channel = Context::root(Purpose::leaders);
};

Ref<Comm> intercomm_create(Comm& local, int leader, const AtRoot<OtherLeader>& find_other);
// With no `other_leader`, one of the groups is empty and nothing is made.
Ref<Comm> intercomm_create_from_groups(Process& process, Group& local, int leader, std::optional<PeerId> other_leader,
                                       std::string_view tag, const Info& hints, Errhandler& errhandler);
Ref<Comm> intercomm_merge(Comm& inter, int high);

inline bool comm_test_inter(const Comm& comm) { return comm.is_inter(); }
inline int comm_remote_size(const Comm& inter) { return inter.peers->size(); }
inline Ref<Group> comm_remote_group(const Comm& inter) { return inter.peers; }

}  // namespace weft
