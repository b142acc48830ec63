// Teams and contexts. A team is evenly spaced PEs of its parent, which each can work out, so making one sends nothing.
#include <algorithm>

#include "mpi/shmem/state.hpp"

namespace weft::shmem {
namespace {

constexpr int refused = -1;

void make_team(Shmem& state, Comm& parent, RankRange members, const NewTeam& made) {
  const Ref<Comm> comm = comm_among(parent, members, parent.next_child_context());
  if (!comm) return;
  const auto team = make_ref<PeTeam>(comm);
  if ((made.mask & SHMEM_TEAM_NUM_CONTEXTS) != 0) team->contexts_wanted = not_null(made.config, "config").num_contexts;
  *made.handle = state.teams.publish(*team);
}

}  // namespace

PeTeam& team_of(const Shmem& state, shmem_team_t handle) {
  if (PeTeam* team = state.teams.find(handle)) return *team;
  fail(MPI_ERR_COMM, "the team ",
       handle == SHMEM_TEAM_INVALID ? "is SHMEM_TEAM_INVALID" : "was destroyed or never made");
}

TeamContext& context_of(const Shmem& state, shmem_ctx_t handle) {
  if (TeamContext* context = state.contexts.find(handle)) return *context;
  fail(MPI_ERR_ARG, "ctx ", handle == SHMEM_CTX_INVALID ? "is SHMEM_CTX_INVALID" : "was destroyed or never made");
}

void check_pe(const Comm& team, int pe, const char* name) {
  if (pe < 0 || pe >= team.size()) fail(MPI_ERR_RANK, name, " is ", pe, ", but the PEs are 0 to ", team.size() - 1);
}

bool lies_within(RankRange members, const Comm& parent) {
  const std::int64_t last = members.first + (std::int64_t{members.count} - 1) * members.stride;
  return members.count > 0 && (members.stride != 0 || members.count == 1) &&
         std::min<std::int64_t>(members.first, last) >= 0 &&
         std::max<std::int64_t>(members.first, last) < parent.size();
}

Ref<Comm> comm_among(const Comm& parent, RankRange members, Context context) {
  if (members.count == 1) members.stride = 1;
  const Ref<Group> group = parent.group->select(members);
  const std::optional<int> rank = group->rank_of(parent.process.self());
  if (!rank) return {};
  return make_ref<Comm>(parent.process, group, *rank, context.derive(members.first), parent.errhandler);
}

int team_my_pe(Call call, shmem_team_t team) {
  return enter(call, [&](Shmem& state) { return team != SHMEM_TEAM_INVALID ? team_of(state, team).comm->rank : -1; });
}

int team_n_pes(Call call, shmem_team_t team) {
  return enter(call, [&](Shmem& state) { return team != SHMEM_TEAM_INVALID ? team_of(state, team).comm->size() : -1; });
}

int team_get_config(Call call, shmem_team_t team, long mask, shmem_team_config_t* config) {
  return enter(call, [&](Shmem& state) {
    if (team == SHMEM_TEAM_INVALID) return refused;
    const int wanted = team_of(state, team).contexts_wanted;
    if ((mask & SHMEM_TEAM_NUM_CONTEXTS) != 0) not_null(config, "config").num_contexts = wanted;
    return 0;
  });
}

int team_translate_pe(Call call, shmem_team_t from, int pe, shmem_team_t to) {
  return enter(call, [&](Shmem& state) {
    if (from == SHMEM_TEAM_INVALID || to == SHMEM_TEAM_INVALID) return -1;
    const Group& origin = *team_of(state, from).comm->group;
    return pe >= 0 && pe < origin.size() ? team_of(state, to).comm->group->rank_of(origin[pe]).value_or(-1) : -1;
  });
}

int team_split_strided(Call call, shmem_team_t parent, int start, int stride, int size, const NewTeam& made) {
  return enter(call, [&](Shmem& state) {
    not_null(made.handle, "new_team") = SHMEM_TEAM_INVALID;
    const RankRange members{start, stride, size};
    if (parent == SHMEM_TEAM_INVALID || !lies_within(members, *team_of(state, parent).comm)) return refused;
    make_team(state, *team_of(state, parent).comm, members, made);
    return 0;
  });
}

int team_split_2d(Call call, shmem_team_t parent, int columns, const NewTeam& row, const NewTeam& column) {
  return enter(call, [&](Shmem& state) {
    not_null(row.handle, "xaxis_team") = not_null(column.handle, "yaxis_team") = SHMEM_TEAM_INVALID;
    if (parent == SHMEM_TEAM_INVALID || columns < 1) return refused;
    Comm& all = *team_of(state, parent).comm;
    columns = std::min(columns, all.size());
    const int x = all.rank % columns;
    make_team(state, all, {all.rank - x, 1, std::min(columns, all.size() - (all.rank - x))}, row);
    make_team(state, all, {x, columns, (all.size() - x - 1) / columns + 1}, column);
    return 0;
  });
}

void team_destroy(Call call, shmem_team_t team) {
  enter(call, [&](Shmem& state) {
    if (team == SHMEM_TEAM_INVALID) return;
    PeTeam& ending = team_of(state, team);
    if (state.teams.is_predefined(ending)) fail(MPI_ERR_COMM, "a predefined team cannot be destroyed");
    state.symmetric.flush();
    state.contexts.for_each([&](TeamContext& context) {
      if (context.team.get() == &ending) state.contexts.retire(context);
    });
    state.teams.retire(ending);
  });
}

int team_create_ctx(Call call, shmem_team_t team, shmem_ctx_t* context) {
  return enter(call, [&](Shmem& state) {
    not_null(context, "ctx") = SHMEM_CTX_INVALID;
    if (team == SHMEM_TEAM_INVALID) return refused;
    *context = state.contexts.publish(*make_ref<TeamContext>(team_of(state, team)));
    return 0;
  });
}

void ctx_destroy(Call call, shmem_ctx_t context) {
  enter(call, [&](Shmem& state) {
    if (context == SHMEM_CTX_INVALID) return;
    if (context == SHMEM_CTX_DEFAULT) fail(MPI_ERR_ARG, "SHMEM_CTX_DEFAULT cannot be destroyed");
    state.symmetric.flush();
    state.contexts.retire(context_of(state, context));
  });
}

int ctx_get_team(Call call, shmem_ctx_t context, shmem_team_t* team) {
  return enter(call, [&](Shmem& state) {
    not_null(team, "team") = SHMEM_TEAM_INVALID;
    if (context == SHMEM_CTX_INVALID) return refused;
    *team = reinterpret_cast<shmem_team_t>(context_of(state, context).team->handle);
    return 0;
  });
}

}  // namespace weft::shmem
