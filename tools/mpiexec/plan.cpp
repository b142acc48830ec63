#include "tools/mpiexec/plan.hpp"

#include <algorithm>
#include <filesystem>

#include "bootstrap/protocol.hpp"
#include "bootstrap/settings.hpp"
#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace weft::launch {
namespace {

namespace fs = std::filesystem;

// A machine has a few thousand pseudo-terminals for all its users.
constexpr int max_terminals = 256;

std::vector<fs::path> folders_to_search(const App& app, const Command& command, const fs::path& origin) {
  std::vector<fs::path> here{to_path(command.directory), origin};
  if (to_path(app.arguments[0]).has_parent_path()) return here;
  std::vector<fs::path> folders;
  const auto add = [&](const std::string& list) {
    for (const std::string& folder : split(list, conventions.path_list_separator))
      folders.push_back(origin / to_path(folder));
  };
  add(app.search_path);
  if (conventions.current_folder_first) folders.insert(folders.end(), here.begin(), here.end());
  add(variable_in(command.variables, "PATH").value_or(""));
  folders.insert(folders.end(), here.begin(), here.end());
  return folders;
}

std::string find_program(const App& app, const Command& command, const fs::path& origin) {
  const std::string& name = app.arguments[0];
  bool exists = false;
  for (const fs::path& folder : folders_to_search(app, command, origin)) {
    const fs::path candidate = folder / to_path(name);
    if (const std::optional<fs::path> found = executable_at(candidate)) return to_utf8(fs::absolute(*found));
    std::error_code ignored;
    exists = exists || (!name.empty() && fs::exists(candidate, ignored));
  }
  if (exists) throw LaunchError(status::cannot_run, text("cannot run '", name, "': it is not an executable file"));
  throw LaunchError(status::not_found, text("cannot find the program '", name, "'"));
}

Command command_for(const App& app, const Options& options) {
  const fs::path origin = to_path(options.origin);
  Command command;
  command.arguments = app.arguments;
  command.variables = options.variables;
  command.variables.insert(command.variables.end(), app.variables.begin(), app.variables.end());
  if (!app.directory.empty()) {
    std::error_code ignored;
    if (!fs::is_directory(origin / to_path(app.directory), ignored)) {
      throw LaunchError(status::failed, text("cannot run in '", app.directory, "': there is no such folder"));
    }
    command.directory = to_utf8(fs::canonical(origin / to_path(app.directory)));
    command.variables.emplace_back("PWD", command.directory);
  }
  command.executable = find_program(app, command, origin);
  // Otherwise mpi4py prefers any other MPI that it can find.
  if (!variable_in(command.variables, "MPI4PY_MPIABI")) command.variables.emplace_back("MPI4PY_MPIABI", "mpiabi");
  if (conventions.libraries_on_path) {
    command.variables.emplace_back("PATH",
                                   text(to_utf8(own_executable().parent_path()), conventions.path_list_separator,
                                        variable_in(command.variables, "PATH").value_or("")));
  }
  command.variables.emplace_back(control::size_variable, text(options.size()));
  command.wants_terminal = is_terminal(Stream::out);
  // One pipe for both keeps the order in which a rank wrote to them.
  command.separate_errors = !streams_are_joined() || options.labels == Labels::rank_and_stream;
  return command;
}

DeviceKind device_for(const Options& options) {
  if (options.net) return DeviceKind::sim;
  if (options.device) return device_named(*options.device);
  return device_named(value_of(Setting::device, variable_in(options.variables, name_of(Setting::device))));
}

}  // namespace

std::optional<std::string> variable_in(const Variables& variables, const std::string& name) {
  const auto found = std::find_if(variables.rbegin(), variables.rend(), [&](auto& set) { return set.first == name; });
  return found != variables.rend() ? found->second : environment_variable(name);
}

Place place_of(int rank, const std::vector<Core>& cores, Binding binding) {
  const Core& core = cores[rank % cores.size()];
  const int processor = core[rank / cores.size() % core.size()];
  return {processor, binding == Binding::core ? core : binding == Binding::hwthread ? Core{processor} : Core{}};
}

Plan::Plan(const Options& options, const Job& job) : cores_(allowed_cores()), binding_(options.binding), job_(job) {
  for (const App& app : options.apps) {
    commands_.push_back(command_for(app, options));
    ends_.push_back((ends_.empty() ? 0 : ends_.back()) + app.ranks);
  }
  job_.size = options.size();
  job_.device = device_for(options);
  if (binding_ != Binding::none) return;
  // Start after the core that the system chose for us: two jobs then tend to differ, and we are busy on ours.
  const int processor = current_processor();
  const auto ours = std::ranges::find_if(cores_, [&](const Core& core) { return std::ranges::count(core, processor); });
  if (ours != cores_.end()) std::ranges::rotate(cores_, ours + 1);
}

RankPlan Plan::for_rank(int rank) const {
  const auto app = static_cast<int>(std::ranges::upper_bound(ends_, rank) - ends_.begin());
  Place place = place_of(rank, cores_, binding_);
  RankPlan plan{commands_[app], job_, place.first_processor};
  plan.job.rank = rank;
  plan.job.app_number = app;
  plan.command.variables.emplace_back(control::rank_variable, text(rank));
  plan.command.processors = std::move(place.bound_to);
  plan.command.reads_input = rank == 0 && !job_.is_spawned;
  if (rank >= max_terminals) plan.command.wants_terminal = false;
  return plan;
}

}  // namespace weft::launch
