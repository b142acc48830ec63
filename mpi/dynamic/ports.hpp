// Ports, and the other ways in which groups connect and part.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mpi/core/info.hpp"
#include "mpi/core/process.hpp"
#include "mpi/dynamic/meeting.hpp"

namespace weft {

// A root's two ways to reach the other. Each waits, with messages moving meanwhile.
Swap answer_call(Process& process, const std::shared_ptr<tcp::Port>& port);
Swap call_port(Process& process, const std::string& name, std::optional<std::chrono::milliseconds> patience);

void open_port(Process& process, const Info& info, char* port_name);
void close_port(Process& process, const char* port_name);

Ref<Comm> comm_accept(const AtRoot<const char*>& port_name, const AtRoot<const Info&>& info, int root, Comm& comm);
Ref<Comm> comm_connect(const AtRoot<const char*>& port_name, const AtRoot<const Info&>& info, int root, Comm& comm);

// Gives nothing if the socket leads to another machine.
Ref<Comm> comm_join(Process& process, int fd);

void comm_disconnect(Process& process, Owned<Comm, MPI_Comm> comm);
// When MPI ends in this process.
void leave_other_jobs(Process& process);

}  // namespace weft
