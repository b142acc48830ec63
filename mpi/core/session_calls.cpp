#include "mpi/core/session_calls.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <deque>
#include <memory>

#include "mpi/coll/driver.hpp"
#include "mpi/comm/group_calls.hpp"
#include "mpi/comm/leaders.hpp"
#include "mpi/core/farewell.hpp"
#include "mpi/core/lifecycle.hpp"

namespace weft {
namespace {

struct ThreadLevel {
  int level;
  std::string_view name;
};
constexpr std::array thread_levels{ThreadLevel{MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
                                   ThreadLevel{MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
                                   ThreadLevel{MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
                                   ThreadLevel{MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"}};

int level_asked_for(const Info& hints) {
  const std::string_view name = hints.find("thread_level").value_or("MPI_THREAD_MULTIPLE");
  const auto* found = std::ranges::find(thread_levels, name, &ThreadLevel::name);
  if (found != thread_levels.end()) return found->level;
  fail(MPI_ERR_INFO_VALUE, "thread_level is '", name,
       "', but it must be MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE");
}

struct ProcessSet {
  std::string_view name;
  Ref<Group> (*make_group)(Process&);
};
constexpr std::array process_sets{ProcessSet{"mpi://WORLD", make_world_group},
                                  ProcessSet{"mpi://SELF", make_self_group}};

// Programs spell the names in either case, as they may a URI's scheme and host.
const ProcessSet& process_set(std::string_view name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const ProcessSet& set : process_sets) {
    if (std::ranges::equal(set.name, name, {}, lower, lower)) return set;
  }
  fail(MPI_ERR_ARG, "pset_name is '", name, "', but the process sets are mpi://WORLD and mpi://SELF");
}

// All at once, because the members made their communicators in no common order.
void say_farewells(Process& process, const Session::Connections& connections) {
  std::deque<bool> flags(connections.size(), true);
  std::vector<std::unique_ptr<Request>> farewells;
  farewells.reserve(connections.size());
  for (const auto& [context, connection] : connections) {
    farewells.emplace_back(start_collective(*connection, farewell, &flags[farewells.size()]));
  }
  for (const std::unique_ptr<Request>& request : farewells) process.progress().wait(*request);
}

}  // namespace

Ref<Session> session_init(Process& process, const Info& hints, Errhandler& errhandler) {
  const int level = level_asked_for(hints);
  // Whatever each session promises of itself, two of them may be used from two threads.
  admit_threads(process);
  add_user(process);
  return make_ref<Session>(process, level, &errhandler);
}

void session_finalize(Process& process, Owned<Session, MPI_Session> session) {
  finish_sends_if_last(process);
  say_farewells(process, std::exchange(session.object.connections, {}));
  session.free(process.sessions);
  remove_user(process);
}

Ref<Info> session_get_info(const Session& session) {
  Ref<Info> info = info_create();
  info->set("thread_level", std::ranges::find(thread_levels, session.thread_level, &ThreadLevel::level)->name);
  info->set(memory_kinds_key, memory_kinds);
  return info;
}

void connect_sessions(const Comm& made) {
  const Ref<Session>& session = made.group->session;
  if (!session || made.size() + (made.is_inter() ? made.peers->size() : 0) == 1) return;
  const bool is_first = number_of((*made.group)[0]) < number_of((*made.peers)[0]);
  const Ref<Group> all = !made.is_inter() ? made.group
                         : is_first       ? group_union(*made.group, *made.peers)
                                          : group_union(*made.peers, *made.group);
  session->connections[made.context.bits()] = meeting_of(made.process, *all, made.context);
}

void disconnect_sessions(const Comm& leaving) {
  const Ref<Session>& session = leaving.group->session;
  if (!session || !session->connections.contains(leaving.context.bits())) return;
  const Ref<Comm> members = session->connections[leaving.context.bits()];
  // The communicators made from it have no connection of their own.
  bool is_still_needed = leaving.has_offspring;
  run_collective(*members, farewell, &is_still_needed);
  if (!is_still_needed) session->connections.erase(leaving.context.bits());
}

std::size_t session_get_num_psets(const Session& /*session*/, const Info& /*hints*/) { return process_sets.size(); }

void session_get_nth_pset(const Session& /*session*/, const Info& /*hints*/, int n, SizedText name) {
  if (n < 0 || n >= std::ssize(process_sets)) {
    fail(MPI_ERR_ARG, "n is ", n, ", but the process sets are numbered 0 to ", process_sets.size() - 1);
  }
  name.write(process_sets[n].name);
}

Ref<Info> session_get_pset_info(Session& session, std::string_view name) {
  Ref<Info> info = info_create();
  info->set("mpi_size", text(group_from_session_pset(session, name)->size()));
  return info;
}

Ref<Group> group_from_session_pset(Session& session, std::string_view name) {
  Ref<Group> group = process_set(name).make_group(session.process);
  group->session = &session;
  return group;
}

}  // namespace weft
