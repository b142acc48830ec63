// A PE's state between shmem_init and shmem_finalize, and how a call gets to it.
#pragma once

#include <array>
#include <cstdlib>
#include <map>

#include "mpi/api/entry.hpp"
#include "mpi/record/recorder.hpp"
#include "mpi/shmem/calls.hpp"
#include "mpi/shmem/symmetric.hpp"

namespace weft {
namespace shmem {

struct PeTeam : Object {
  explicit PeTeam(Ref<Comm> its_comm) : comm(std::move(its_comm)) {}

  const Ref<Comm> comm;
  int contexts_wanted = 0;
};

// All of a PE's contexts share its windows, so one adds only its team's numbering.
struct TeamContext : Object {
  explicit TeamContext(PeTeam& its_team) : team(&its_team) {}

  const Ref<PeTeam> team;
};

}  // namespace shmem

class Shmem : public Object {
 public:
  Shmem(const Ref<Comm>& its_world, int its_thread_level, std::size_t reserved);

  Process& process;
  const Ref<Comm> world;
  const int thread_level;
  shmem::Symmetric symmetric;
  Registry<shmem::PeTeam, shmem_team_t> teams{SHMEM_TEAM_INVALID, 3};
  Registry<shmem::TeamContext, shmem_ctx_t> contexts{SHMEM_CTX_INVALID, 2};
  std::map<std::array<std::int64_t, 4>, Ref<Comm>> active_sets;
  std::size_t next_to_watch = 0;

  const Ref<Datatype> byte = make_predefined(MPI_BYTE);
  const Ref<Datatype> word32 = make_predefined(MPI_UINT32_T);
  const Ref<Datatype> word64 = make_predefined(MPI_UINT64_T);
  // In the order of shmem::Atomic.
  const std::array<Ref<Op>, 6> atomic_ops{make_predefined(MPI_NO_OP), make_predefined(MPI_REPLACE),
                                          make_predefined(MPI_SUM),   make_predefined(MPI_BAND),
                                          make_predefined(MPI_BOR),   make_predefined(MPI_BXOR)};
};

namespace shmem {

// Runs `body` with the process.
template <class Body>
WEFT_INLINE auto enter_any_time(Call call, Body body) noexcept {
  try {
    const LockedEntry entry;
    entry.process.lock.call = {call.name};
    const RecordedCall recorded(entry.process);
    return body(entry.process);
  } catch (...) {
    handle_error({call.name}, MPI_ERRORS_ARE_FATAL);
    std::abort();
  }
}

// Runs `body` with the state.
template <class Body>
WEFT_INLINE auto enter(Call call, Body body) noexcept {
  return enter_any_time(call, [&](Process& process) {
    if (!process.shmem) fail(MPI_ERR_OTHER, "it was called before shmem_init, or after shmem_finalize");
    return body(*process.shmem);
  });
}

template <class T>
T& not_null(T* pointer, const char* name) {
  if (pointer == nullptr) fail(MPI_ERR_ARG, name, " is a null pointer");
  return *pointer;
}

// Both throw for a handle that names nothing.
PeTeam& team_of(const Shmem& state, shmem_team_t handle);
TeamContext& context_of(const Shmem& state, shmem_ctx_t handle);

// Sends nothing. Null for a PE that is not among `members`.
Ref<Comm> comm_among(const Comm& parent, RankRange members, Context context);
bool lies_within(RankRange members, const Comm& parent);
// Throws unless `pe` is one of the team's.
void check_pe(const Comm& team, int pe, const char* name);

[[noreturn]] void fail_not_symmetric(const Shmem& state, const char* name, const void* address, std::size_t bytes);
WEFT_INLINE Place place_of(const Shmem& state, const char* name, const void* address, std::size_t bytes) {
  const Place place = state.symmetric.find(address, bytes);
  if (place.window == nullptr) fail_not_symmetric(state, name, address, bytes);
  return place;
}

// Elements of `element_bytes` that lie `stride` elements apart.
Ref<Datatype> spaced(const Shmem& state, std::size_t element_bytes, std::ptrdiff_t stride);

// `pe` is the world's.
void update_at(Shmem& state, Place place, const Update& change, int pe);

}  // namespace shmem
}  // namespace weft
