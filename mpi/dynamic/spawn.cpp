#include "mpi/dynamic/spawn.hpp"

#include <algorithm>

#include "devices/tcp/port.hpp"
#include "mpi/comm/note.hpp"
#include "mpi/dynamic/aside.hpp"
#include "platform/process.hpp"

namespace weft {
namespace {

using Count = Little<std::int32_t>;

Count ranks_in(const Programs& programs) {
  std::int64_t ranks = 0;
  for (const SpawnRequest::Program& program : programs) ranks += program.ranks;
  if (ranks == 0 || !std::in_range<std::int32_t>(ranks)) {
    fail(MPI_ERR_ARG, "the call asks for ", ranks, " processes, but it must be 1 or more and fit an int");
  }
  return static_cast<std::int32_t>(ranks);
}

Swap start_children(Process& process, const Programs& programs) {
  require_able_to_meet(process, MPI_ERR_SPAWN);
  return answer_call(
      process, failing_as(MPI_ERR_SPAWN, [&] {
        auto port = std::make_shared<tcp::Port>();
        process.bootstrap->services().spawn({to_utf8(std::filesystem::current_path()), port->name(), programs});
        return port;
      }));
}

}  // namespace

Ref<Comm> comm_spawn(const AtRoot<Programs>& programs, int root, Comm& comm, int* errcodes) {
  Programs wanted;
  const std::string note = share_from_root(comm, root, [&] { return note_of(ranks_in(wanted = programs())); });
  std::string_view rest = note;
  const int ranks = take_from<Count>(rest);
  const auto set_errcodes = [&](int code) {
    if (errcodes != MPI_ERRCODES_IGNORE) std::fill_n(errcodes, ranks, code);
  };
  set_errcodes(MPI_ERR_SPAWN);
  Ref<Comm> children = meet(comm, root, [&] { return start_children(comm.process, wanted); });
  set_errcodes(MPI_SUCCESS);
  return children;
}

void meet_parents(Comm& world) {
  Process& process = world.process;
  if (!process.bootstrap->job().is_spawned) return;
  const Ref<Comm> parent =
      meet(world, 0, [&] { return call_port(process, process.bootstrap->services().parent_port(), std::nullopt); });
  parent->name = "MPI_COMM_PARENT";
  process.dynamic.parent = process.comms.publish(*parent);
}

void comm_get_parent(Process& process, MPI_Comm& parent) {
  parent = process.comms.find(process.dynamic.parent) != nullptr ? process.dynamic.parent : MPI_COMM_NULL;
}

}  // namespace weft
