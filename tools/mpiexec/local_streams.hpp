// Starts processes on this host, and gives their streams and our own as Conduits.
#pragma once

#include "platform/children.hpp"
#include "tools/mpiexec/conduit.hpp"
#include "tools/mpiexec/plan.hpp"

namespace weft::launch {

ConduitPtr conduit_over(Pipe pipe);

struct Started {
  int child;
  RankStreams streams;
};

// Each throws if the program cannot start.
Started start_rank_process(Children& children, RankPlan plan, const SharedSpace& memory, Children::OnEnding on_ending);
// ssh or srun, which is looked up on PATH.
Started start_helper(Children& children, const std::vector<std::string>& words, Children::OnEnding on_ending);

// Reads our standard input and writes our standard output, whatever they are. Threads do the waiting.
ConduitPtr standard_streams(asio::io_context& io);

}  // namespace weft::launch
