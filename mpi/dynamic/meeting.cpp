#include "mpi/dynamic/meeting.hpp"

#include <array>
#include <vector>

#include "bootstrap/protocol.hpp"
#include "devices/bridge/bridge.hpp"
#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/comm/intercomm.hpp"
#include "mpi/comm/leaders.hpp"
#include "mpi/comm/note.hpp"
#include "mpi/core/c_string.hpp"
#include "platform/data_format.hpp"

namespace weft {
namespace {

// How to reach one process.
struct Card {
  Little<std::int64_t> launcher;
  std::array<char, Bridge::longest_contact> contact;
};

using ErrorClass = Little<std::int32_t>;

bool is_all_of(std::uint32_t job, const Group& group) {
  for (int rank = 0; rank < (group.is_strided() ? 1 : group.size()); ++rank) {
    if (group[rank].job != job) return false;
  }
  return true;
}

Bridge& bridge_of(Process& process) {
  if (process.dynamic.bridge == nullptr) {
    process.dynamic.bridge = &add_bridge(process.device, process.self());
    process.messenger().use_bridge(*process.device);
    process.progress().use_bridge(*process.device);
  }
  return *process.dynamic.bridge;
}

void require_same_format(const Swap& swap) {
  const std::string ours = data_format();
  const std::string theirs = swap(ours);
  if (theirs != ours) fail(MPI_ERR_CONVERSION, control::unlike_formats("this job", ours, "the other", theirs));
}

}  // namespace

std::string share_from_root(Comm& comm, int root, const std::function<std::string()>& work) {
  std::string note;
  try {
    if (comm.rank == root) note = note_of(ErrorClass(MPI_SUCCESS)) + work();
  } catch (const Error& error) {
    note = note_of(ErrorClass(error.error_class)) + error.cause;
  }
  note = share_note(comm, root, std::move(note));
  std::string_view rest = note;
  if (const int error_class = take_from<ErrorClass>(rest); error_class != MPI_SUCCESS) fail(error_class, rest);
  return std::string(rest);
}

bool introduce(Comm& comm, int root, const Group& remote, const Swap& swap) {
  const Job& job = comm.process.bootstrap->job();
  if (is_all_of(job.id, *comm.group) && is_all_of(job.id, remote)) return false;
  Bridge& bridge = bridge_of(comm.process);
  Card own{job.launcher_process, {}};
  write_c_string(own.contact.data(), own.contact.size(), bridge.contact());
  std::string ours(sizeof own * (comm.rank == root ? comm.size() : 1), '\0');
  run_collective(comm, gather, Buffer::of(own), Blocks(Buffer(ours.data(), sizeof own)), root);

  const std::string theirs = share_from_root(comm, root, [&] { return swap(ours); });
  std::string_view cards = theirs;
  for (int rank = 0; rank < remote.size(); ++rank) {
    auto card = take_from<Card>(cards);
    card.contact.back() = '\0';
    if (card.launcher != own.launcher) comm.process.dynamic.has_met_strangers = true;
    if (remote[rank].job != job.id) bridge.meet(remote[rank], card.contact.data(), card.launcher == own.launcher);
  }
  return true;
}

Ref<Comm> meet(Comm& comm, int root, const std::function<Swap()>& reach) {
  Swap swap;
  std::string own_side;
  std::string other_side;
  share_from_root(comm, root, [&] {
    swap = reach();
    require_same_format(swap);
    own_side = describe_side(comm);
    other_side = swap(own_side);
    return std::string();
  });
  Ref<Comm> inter = join_sides(comm, root, own_side, other_side);
  // The barrier makes links between the jobs, so that each will notice if the other dies.
  if (introduce(comm, root, *inter->peers, swap)) run_collective(*inter, barrier);
  return inter;
}

void require_able_to_meet(const Process& process, int error_class) {
  if (process.bootstrap->job().spans_nodes())
    fail(error_class, "a job on several hosts cannot start or meet other jobs");
  if (!process.device->traits().simulated) return;
  fail(error_class, "a job on a simulated network cannot start or meet other jobs; run it without --net");
}

}  // namespace weft
