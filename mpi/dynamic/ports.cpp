#include "mpi/dynamic/ports.hpp"

#include <algorithm>
#include <charconv>

#include "bootstrap/settings.hpp"
#include "devices/bridge/bridge.hpp"
#include "devices/tcp/port.hpp"
#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/comm/construct.hpp"
#include "mpi/comm/leaders.hpp"
#include "mpi/core/session_calls.hpp"
#include "mpi/dynamic/aside.hpp"

namespace weft {
namespace {

constexpr double most_seconds = 1e9;

Swap swap_over(Process& process, const tcp::Call& call, int error_class) {
  return [&process, call, error_class](const std::string& own) {
    return run_aside(process, error_class, [call, own] { return call.trade(own); });
  };
}

auto find_port(Process& process, std::string_view name) {
  auto& ports = process.dynamic.ports;
  const auto found = std::ranges::find(ports, name, &tcp::Port::name);
  if (found == ports.end()) fail(MPI_ERR_PORT, "port_name is not a port that this process has opened and not closed");
  return found;
}

std::chrono::milliseconds patience_in(const Info& info) {
  const std::optional<std::string_view> hint = info.find("timeout");
  const std::string value = hint ? std::string(*hint) : value_of(Setting::connect_timeout);
  double seconds = 0;
  const char* end = std::from_chars(value.data(), value.data() + value.size(), seconds).ptr;
  if (end != value.data() + value.size() || !(seconds > 0)) {
    const std::string origin = hint ? "the info key 'timeout'" : name_of(Setting::connect_timeout);
    fail(MPI_ERR_INFO_VALUE, origin.c_str(), " is '", value.c_str(), "', but it must be a positive number of seconds");
  }
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(std::min(seconds, most_seconds)));
}

// Lets go of the members that are of other jobs, and in no communicator any more.
void part_from(Process& process, const Group& group) {
  for (int rank = 0; rank < group.size(); ++rank) {
    const PeerId peer = group[rank];
    if (peer.job == process.self().job) continue;
    bool is_connected = false;
    process.comms.for_each([&](const Comm& comm) {
      is_connected = is_connected || comm.peers->contains(peer) || comm.group->contains(peer);
    });
    if (!is_connected) process.dynamic.bridge->part(peer);
  }
}

}  // namespace

Swap answer_call(Process& process, const std::shared_ptr<tcp::Port>& port) {
  return swap_over(process, run_aside(process, MPI_ERR_PORT, [port] { return port->answer(); }), MPI_ERR_PORT);
}

Swap call_port(Process& process, const std::string& name, std::optional<std::chrono::milliseconds> patience) {
  return swap_over(process, run_aside(process, MPI_ERR_PORT, [=] { return tcp::call(name, patience); }), MPI_ERR_PORT);
}

void open_port(Process& process, const Info& /*info*/, char* port_name) {
  require_able_to_meet(process, MPI_ERR_PORT);
  process.dynamic.ports.push_back(failing_as(MPI_ERR_PORT, [] { return std::make_shared<tcp::Port>(); }));
  write_c_string(port_name, MPI_MAX_PORT_NAME, process.dynamic.ports.back()->name());
}

void close_port(Process& process, const char* port_name) {
  const auto port = find_port(process, port_name);
  (*port)->interrupt();
  process.dynamic.ports.erase(port);
}

Ref<Comm> comm_accept(const AtRoot<const char*>& port_name, const AtRoot<const Info&>& info, int root, Comm& comm) {
  return meet(comm, root, [&] {
    info();
    return answer_call(comm.process, *find_port(comm.process, port_name()));
  });
}

Ref<Comm> comm_connect(const AtRoot<const char*>& port_name, const AtRoot<const Info&>& info, int root, Comm& comm) {
  require_able_to_meet(comm.process, MPI_ERR_PORT);
  return meet(comm, root, [&] { return call_port(comm.process, port_name(), patience_in(info())); });
}

Ref<Comm> comm_join(Process& process, int fd) {
  require_able_to_meet(process, MPI_ERR_OTHER);
  const Swap swap = swap_over(process, {.socket = static_cast<std::uintptr_t>(fd)}, MPI_ERR_OTHER);
  if (const std::string host = host_name(); swap(host) != host) return {};
  const auto alone = make_ref<Group>(process.self(), 1, 1);
  const Ref<Comm> side = meeting_of(process, *alone, unique_context(process));
  if (const Comm* self = process.comms.find(MPI_COMM_SELF)) side->errhandler = self->errhandler;
  return meet(*side, 0, [&]() -> const Swap& { return swap; });
}

void comm_disconnect(Process& process, Owned<Comm, MPI_Comm> comm) {
  const Ref<Comm> leaving = &comm.object;
  // First, because its attributes' callbacks may still use it.
  comm_free(process, comm);
  // Every member has finished its receives when it gets here, so all that this one sent has been read afterwards.
  if (leaving->is_inter()) run_collective(*leaving->local, barrier);
  run_collective(*leaving, barrier);
  disconnect_sessions(*leaving);
  if (process.dynamic.bridge == nullptr) return;
  part_from(process, *leaving->group);
  if (leaving->is_inter()) part_from(process, *leaving->peers);
}

void leave_other_jobs(Process& process) {
  process.dynamic.ports.clear();
  if (process.dynamic.bridge != nullptr) process.dynamic.bridge->take_leave();
}

}  // namespace weft
