// Decides what each rank of one node runs and where, before any has started.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "platform/command.hpp"
#include "platform/processors.hpp"
#include "tools/mpiexec/placement.hpp"

namespace weft::launch {

// mpiexec's own exit statuses, as shells and timeout(1) have them.
namespace status {
inline constexpr int failed = 1;
inline constexpr int bad_usage = 2;
inline constexpr int timed_out = 124;
inline constexpr int cannot_run = 126;
inline constexpr int not_found = 127;
inline constexpr int broken_pipe = 141;
}  // namespace status

struct LaunchError : std::runtime_error {
  LaunchError(int exit_status, const std::string& reason) : std::runtime_error(reason), status(exit_status) {}
  int status;
};

// The absolute path of the program that `command` is to run. Throws LaunchError.
std::string find_program(const App& app, const Command& command, const std::string& origin);

struct Place {
  int first_processor = 0;
  std::vector<int> bound_to;
  bool operator==(const Place&) const = default;
};

// Deals ranks out to `cores` in turn, and uses a core's second thread only once every core has a rank.
Place place_of(int rank, const std::vector<Core>& cores, Binding binding);

struct RankPlan {
  Command command;
  control::Ticket ticket;  // but for the channel and the memory
};

class Plan {
 public:
  // Throws LaunchError if a program or a folder is missing.
  explicit Plan(const Assignment& assignment);

  // Throws if the rank is not of this node.
  RankPlan for_rank(int rank) const;

 private:
  struct Run {
    RankRun ranks;
    std::size_t command;
    int app_number;
    int first_seat;
  };

  std::vector<Command> commands_;  // of each share
  std::vector<Run> runs_;          // in the order of their ranks
  std::vector<Core> cores_;
  Binding binding_;
  control::Ticket ticket_;
};

}  // namespace weft::launch
