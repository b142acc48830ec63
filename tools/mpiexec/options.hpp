// mpiexec's command line, which takes the dialects of the MPI standard, MPICH, Open MPI and MS-MPI.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bootstrap/services.hpp"
#include "bootstrap/settings.hpp"
#include "platform/command.hpp"
#include "tools/mpiexec/host_list.hpp"

namespace weft::launch {

// One part of `A : B`.
struct App {
  int ranks = 0;
  std::vector<std::string> arguments;  // starting with the program
  std::string directory = {};
  std::string search_path = {};
  Variables variables = {};
  std::vector<Host> hosts = {};  // empty for those of the part before, or for this machine
};

enum class Action { run, serve, agent, doctor, help, version };
enum class Labels { none, rank, rank_and_stream };
enum class Binding { none, core, hwthread };
enum class SimHost { automatic, process, fiber };

struct Options {
  Action action = Action::run;
  std::vector<App> apps;
  Variables variables;
  std::string origin;  // the folder that relative names start from; empty for ours
  Labels labels = Labels::none;
  Binding binding = Binding::none;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<int> ranks_per_node;
  std::optional<std::string> device;
  std::optional<std::string> net;
  std::optional<std::string> compute;
  std::optional<SimHost> sim_host;
  std::optional<std::string> jitter;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> event_log;
  std::optional<std::string> summary_file;
  bool summary = false;
  std::optional<std::string> report;
  std::optional<std::string> trace;
  std::optional<std::size_t> most_events;
  std::int64_t served_process = 0;
  int invited = 0;                    // machines
  std::optional<std::string> ticket;  // of the job to join

  int size() const;
};

// A lone program with no -n gets a rank for each of `cores`. Throws std::invalid_argument with one line for the user.
Options parse_options(const std::vector<std::string>& arguments, int cores);

// For a job that a rank asks for, of a launcher that has `launch` itself. Throws likewise.
Options options_for(const SpawnRequest& request, const Options& launch);

// As ranks that are given `variables` will see it.
std::optional<std::string> variable_in(const Variables& variables, const std::string& name);
// As the options or our environment have it. Each throws std::invalid_argument if that is not valid.
std::string setting_in(const Options& options, Setting setting);
int count_set_in(const Options& options, Setting setting);

std::string help_text();

}  // namespace weft::launch
