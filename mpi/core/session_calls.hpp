// The calls of the Sessions model.
#pragma once

#include <string_view>

#include "mpi/core/process.hpp"

namespace weft {

Ref<Session> session_init(Process& process, const Info& hints, Errhandler& errhandler);
void session_finalize(Process& process, Owned<Session, MPI_Session> session);
Ref<Info> session_get_info(const Session& session);

// For the constructors that make a communicator from groups alone: its members will end their sessions together.
void connect_sessions(const Comm& made);
// Collective. Undoes that, unless other communicators were made from this one.
void disconnect_sessions(const Comm& leaving);

std::size_t session_get_num_psets(const Session& session, const Info& hints);
void session_get_nth_pset(const Session& session, const Info& hints, int n, SizedText name);
Ref<Info> session_get_pset_info(Session& session, std::string_view name);
Ref<Group> group_from_session_pset(Session& session, std::string_view name);

}  // namespace weft
