// Looking at a message before receiving it, and setting one aside for a receive.
#pragma once

#include <mpi.h>

#include "mpi/comm/comm.hpp"
#include "mpi/core/handles.hpp"
#include "mpi/p2p/transfer.hpp"

namespace weft {

// Both members are empty in MPI_MESSAGE_NO_PROC.
struct Message : Object {
  Arrival* arrival = nullptr;
  Ref<Comm> comm;
};

Ref<Message> make_predefined(MPI_Message handle);

void probe(int source, int tag, Comm& comm, MPI_Status* status);
bool iprobe(int source, int tag, Comm& comm, MPI_Status* status);

Ref<Message> mprobe(int source, int tag, Comm& comm, MPI_Status* status);
Ref<Message> improbe(int source, int tag, Comm& comm, int& flag, MPI_Status* status);
Request* imrecv(Process& process, const Buffer& buffer, Owned<Message, MPI_Message> message);
void mrecv(Process& process, const Buffer& buffer, Owned<Message, MPI_Message> message, MPI_Status* status);

}  // namespace weft
