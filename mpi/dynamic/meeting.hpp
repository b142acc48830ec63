// How two groups that may be of different jobs become an intercommunicator. Their roots have some way to talk, and
// tell each other who is in their groups and how to reach each one.
#pragma once

#include <functional>
#include <string>

#include "mpi/comm/comm.hpp"

namespace weft {

// An argument that counts at the root alone. The operation has it checked there, and tells the others of an error.
template <class T>
using AtRoot = std::function<T()>;

// Sends bytes to the other group's root, and returns the bytes that it sent.
using Swap = std::function<std::string(const std::string&)>;

// Collective. Runs `work` at the root, and gives every member the bytes that it returns or the Error that it throws.
std::string share_from_root(Comm& comm, int root, const std::function<std::string()>& work);

// Collective over both groups. Lets every member reach every process of `remote`, whatever its job. Only the root
// uses `swap`. Returns false, having sent nothing, if both groups are of one job.
bool introduce(Comm& comm, int root, const Group& remote, const Swap& swap);

// Collective over both groups. `reach` finds the other root, and runs at this one alone.
Ref<Comm> meet(Comm& comm, int root, const std::function<Swap()>& reach);

// Fails with `error_class` on a simulated network, and in a job on several hosts.
void require_able_to_meet(const Process& process, int error_class);

}  // namespace weft
