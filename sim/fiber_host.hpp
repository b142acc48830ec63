// The host for scale: every rank is an instance of the program in this one process, and runs until it has to wait.
#pragma once

#include <memory>
#include <vector>

#include "bootstrap/protocol.hpp"
#include "platform/program/instances.hpp"
#include "sim/host.hpp"

namespace weft::sim {

// Takes effect when the program starts. Each rank has `variables` for itself.
void host_ranks_as_fibers(const control::Ticket& ticket, std::vector<Variable> variables);

// Returns when every other rank that can run has had a turn. Processes need no help with that, and return at once.
void yield_to_other_ranks();

// The fiber host if this process is one, and otherwise the process host.
std::unique_ptr<Host> open_host(const SharedSpace& space, int rank, int cores);

}  // namespace weft::sim
