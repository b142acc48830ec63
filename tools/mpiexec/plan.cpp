#include "tools/mpiexec/plan.hpp"

#include <algorithm>
#include <filesystem>

#include "bootstrap/protocol.hpp"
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

Command command_for(const App& app, const Assignment& assignment) {
  const fs::path origin = to_path(assignment.origin);
  Command command;
  command.arguments = app.arguments;
  command.variables = assignment.variables;
  command.variables.insert(command.variables.end(), app.variables.begin(), app.variables.end());
  if (!app.directory.empty()) {
    std::error_code ignored;
    if (!fs::is_directory(origin / to_path(app.directory), ignored)) {
      throw LaunchError(status::failed, text("cannot run in '", app.directory, "': there is no such folder"));
    }
    command.directory = to_utf8(fs::canonical(origin / to_path(app.directory)));
    command.variables.emplace_back("PWD", command.directory);
  }
  command.executable = find_program(app, command, assignment.origin);
  // Otherwise mpi4py prefers any other MPI that it can find.
  if (!variable_in(command.variables, "MPI4PY_MPIABI")) command.variables.emplace_back("MPI4PY_MPIABI", "mpiabi");
  const auto put_first = [&](const char* list, const fs::path& folder) {
    const std::string rest = variable_in(command.variables, list).value_or("");
    command.variables.emplace_back(list,
                                   to_utf8(folder) + (rest.empty() ? "" : conventions.path_list_separator + rest));
  };
  if (conventions.libraries_on_path) {
    put_first("PATH", own_executable().parent_path());
  } else if (assignment.has_own_prefix) {
    // The program remembers where the library was when it was built.
    put_first("LD_LIBRARY_PATH", own_executable().parent_path().parent_path() / "lib");
  }
  command.variables.emplace_back(control::size_variable, text(assignment.ticket.job.size));
  command.wants_terminal = assignment.wants_terminal;
  command.separate_errors = assignment.separate_errors;
  return command;
}

}  // namespace

std::string find_program(const App& app, const Command& command, const std::string& origin) {
  const std::string& name = app.arguments[0];
  bool exists = false;
  for (const fs::path& folder : folders_to_search(app, command, to_path(origin))) {
    const fs::path candidate = folder / to_path(name);
    if (const std::optional<fs::path> found = executable_at(candidate)) return to_utf8(fs::absolute(*found));
    std::error_code ignored;
    exists = exists || (!name.empty() && fs::exists(candidate, ignored));
  }
  if (exists) throw LaunchError(status::cannot_run, text("cannot run '", name, "': it is not an executable file"));
  throw LaunchError(status::not_found, text("cannot find the program '", name, "'"));
}

Place place_of(int rank, const std::vector<Core>& cores, Binding binding) {
  const Core& core = cores[rank % cores.size()];
  const int processor = core[rank / cores.size() % core.size()];
  return {processor, binding == Binding::core ? core : binding == Binding::hwthread ? Core{processor} : Core{}};
}

Plan::Plan(const Assignment& assignment)
    : cores_(allowed_cores()), binding_(assignment.binding), ticket_(assignment.ticket) {
  for (const Share& share : assignment.shares) {
    if (share.app.arguments.empty()) throw LaunchError(status::failed, "a rank has no program");
    for (const RankRun& ranks : share.ranks) runs_.push_back({ranks, commands_.size(), share.app_number, 0});
    commands_.push_back(command_for(share.app, assignment));
  }
  std::ranges::sort(runs_, {}, [](const Run& run) { return run.ranks.first; });
  int seats = 0;
  for (Run& run : runs_) run.first_seat = std::exchange(seats, seats + run.ranks.count);
  if (binding_ != Binding::none) return;
  // Start after the core that the system chose for us: two jobs then tend to differ, and we are busy on ours.
  const int processor = current_processor();
  const auto ours = std::ranges::find_if(cores_, [&](const Core& core) { return std::ranges::count(core, processor); });
  if (ours != cores_.end()) std::ranges::rotate(cores_, ours + 1);
}

RankPlan Plan::for_rank(int rank) const {
  const auto run =
      std::ranges::upper_bound(runs_, rank, {}, [](const Run& one) { return one.ranks.first + one.ranks.count; });
  if (run == runs_.end() || rank < run->ranks.first)
    throw std::out_of_range(text("rank ", rank, " is not of this host"));
  const int seat = run->first_seat + rank - run->ranks.first;
  Place place = place_of(seat, cores_, binding_);
  RankPlan plan{commands_[run->command], ticket_};
  plan.ticket.first_processor = place.first_processor;
  plan.ticket.job.rank = rank;
  plan.ticket.job.app_number = run->app_number;
  plan.command.variables.emplace_back(control::rank_variable, text(rank));
  plan.command.processors = std::move(place.bound_to);
  if (rank == 0 && !ticket_.job.is_spawned) plan.command.input = Input::shared;
  if (seat >= max_terminals) plan.command.wants_terminal = false;
  return plan;
}

}  // namespace weft::launch
