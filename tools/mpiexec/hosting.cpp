#include "tools/mpiexec/hosting.hpp"

#include <cstdint>

#include "platform/memory.hpp"
#include "platform/process.hpp"
#include "platform/program/imports.hpp"
#include "platform/program/sharing.hpp"
#include "platform/text.hpp"
#include "sim/quantity.hpp"

namespace weft::launch {
namespace {

// Processes keep a rank's faults to itself and use every core, so fibers take over only where they are much faster.
constexpr int most_processes_when_off = 8;
constexpr int most_processes_when_measured = 128;
// Copying more than this takes longer than a switch between processes, and an untouched array costs a process nothing.
constexpr std::size_t most_variable_bytes = std::size_t{128} << 10;
constexpr int most_processes_for_large_variables = 4096;

// Measured for a program that only starts and ends MPI, with what the system keeps for each rank.
constexpr std::uint64_t bytes_for_process = 300 << 10;
constexpr std::uint64_t bytes_for_fiber = 30 << 10;

Sharing examine(const Options& options, const Plan& plan) {
  if (options.apps.size() > 1) return {.obstacle = "the job has more than one program"};
  const Command command = plan.for_rank(0).command;
  for (const char* variable : {"LD_PRELOAD", "LD_AUDIT"}) {
    if (!variable_in(command.variables, variable).value_or("").empty()) return {.obstacle = text(variable, " is set")};
  }
  return examine_program(to_path(command.executable));
}

// A rank may wait for a window's memory to change in a loop that makes no call, and a fiber would never leave that. The
// process host writes to such a rank's memory only if computing counts, or if the memory is shared.
std::string_view window_makers(const Options& options) {
  if (options.compute == "off") return "MPI_Win_allocate_shared* PMPI_Win_allocate_shared*";
  return "MPI_Win_allocate* PMPI_Win_allocate* MPI_Win_create MPI_Win_create_c MPI_Win_create_dynamic PMPI_Win_create* "
         "shmem_init* pshmem_init*";
}

// Empty if nothing speaks against fibers.
std::string doubt_about(const Sharing& sharing, const Options& options) {
  if (!sharing.obstacle.empty()) return sharing.obstacle;
  for (const auto* calls : {&sharing.unsafe_calls, &sharing.revealing_calls}) {
    if (!calls->empty()) return text("the program uses ", readable(calls->front()));
  }
  for (const std::string& call : sharing.safe_calls) {
    if (is_listed(window_makers(options), call)) return text("the program uses ", call);
  }
  if (sharing.variable_bytes <= most_variable_bytes || options.size() > most_processes_for_large_variables) return "";
  return text("the program has ", sim::format_size(sharing.variable_bytes), " of global variables");
}

void check_memory(int ranks, std::uint64_t bytes_each, const std::string& how) {
  const std::uint64_t usable = usable_memory();
  if (bytes_each <= usable / ranks) return;
  throw LaunchError(status::failed, text(ranks, " ranks need at least ", sim::format_size(ranks * bytes_each),
                                         " of memory, but only ", sim::format_size(usable), " is free; each takes ",
                                         sim::format_size(bytes_each), " as a ", how));
}

Hosting as_processes(int ranks, const std::string& doubt) {
  const std::string why = doubt.empty() ? "" : text(", since ", doubt);
  check_memory(ranks, bytes_for_process, text("process", why));
  return {.account = text("ranks ran as processes", why)};
}

}  // namespace

Hosting choose_hosting(const Options& options, const Plan& plan) {
  if (!options.net) return {};
  const int ranks = options.size();
  const SimHost wanted = options.sim_host.value_or(SimHost::automatic);
  const int few = options.compute == "off" ? most_processes_when_off : most_processes_when_measured;
  if (wanted == SimHost::process || (wanted == SimHost::automatic && ranks <= few)) return as_processes(ranks, "");

  const Sharing sharing = examine(options, plan);
  if (wanted == SimHost::automatic) {
    if (const std::string doubt = doubt_about(sharing, options); !doubt.empty()) return as_processes(ranks, doubt);
  } else if (!sharing.obstacle.empty()) {
    throw LaunchError(status::cannot_run, text("cannot run '", options.apps.front().arguments.front(),
                                               "' as fibers, since ", sharing.obstacle, "; use --sim-host process"));
  }
  check_memory(ranks, bytes_for_fiber + sharing.variable_bytes, "fiber");
  return {.as_fibers = true, .account = "ranks ran as fibers"};
}

}  // namespace weft::launch
