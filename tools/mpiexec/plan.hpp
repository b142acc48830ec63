// Decides what each rank runs and where, before any has started.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "platform/command.hpp"
#include "platform/processors.hpp"
#include "tools/mpiexec/options.hpp"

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

// As ranks that are given `variables` will see it.
std::optional<std::string> variable_in(const Variables& variables, const std::string& name);

struct Place {
  int first_processor = 0;
  std::vector<int> bound_to;
  bool operator==(const Place&) const = default;
};

// Deals ranks out to `cores` in turn, and uses a core's second thread only once every core has a rank.
Place place_of(int rank, const std::vector<Core>& cores, Binding binding);

struct RankPlan {
  Command command;
  Job job;
  int first_processor = 0;
};

class Plan {
 public:
  // Throws LaunchError if a program or a folder is missing.
  // `job` has all that the options do not decide.
  Plan(const Options& options, const Job& job);

  RankPlan for_rank(int rank) const;

 private:
  std::vector<Command> commands_;  // of each app
  std::vector<int> ends_;          // the rank after each app's last
  std::vector<Core> cores_;
  Binding binding_;
  Job job_;
};

}  // namespace weft::launch
