// The launcher's side of a simulated job: it describes the network to the ranks and reports on the run.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "platform/shared_space.hpp"
#include "sim/link_load.hpp"

namespace weft::sim {

class World;

struct RunOptions {
  std::string jitter = {};  // a time with its unit, or empty
  std::uint64_t seed = 0;
  std::string event_log = {};     // a file to write, or empty
  std::string summary_file = {};  // likewise
};

class Simulation {
 public:
  // `net` is NAME|FILE[,key=value...] and `compute` is measured[:SPEEDUP]|off. Bad input throws one line that gives
  // the cause. Make this before the first rank starts, and keep it and `space` until the last has ended.
  Simulation(std::string_view net, std::string_view compute, int ranks, int ranks_per_node, const SharedSpace& space,
             const RunOptions& options = {});
  ~Simulation();

  // The rank's process has ended, whether or not it ever called MPI. Never blocks.
  void rank_exited(int rank);

  // Of ranks that are fibers, the one that runs, or that ran last.
  int current_fiber() const;

  // One line on how far the run has come. It never blocks, and may be asked for at any time.
  std::string progress() const;

  // Completes the files that were asked for. Call it once every rank has ended.
  void finish_files() const;
  // A few lines about the run, without prefix or newline. Call it once every rank has ended.
  std::vector<std::string> summary() const;
  // As Links::loads() gives them, and likewise.
  std::vector<LinkLoad> link_loads(std::size_t named) const;

 private:
  std::unique_ptr<World> world_;
  std::string summary_file_;
};

}  // namespace weft::sim
