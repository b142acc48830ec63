#include "sim/simulation.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <system_error>

#include "platform/process.hpp"
#include "platform/text.hpp"
#include "sim/event_log.hpp"
#include "sim/network_file.hpp"
#include "sim/quantity.hpp"
#include "sim/world.hpp"

namespace weft::sim {
namespace {

double parse_speedup(std::string_view compute) {
  if (compute == "off" || compute == "measured") return 1;
  constexpr std::string_view prefix = "measured:";
  const double speedup = compute.starts_with(prefix) ? parse_number(compute.substr(prefix.size())).value_or(0) : 0;
  if (speedup > 0) return speedup;
  throw std::runtime_error(
      text("--compute takes measured, measured:SPEEDUP with a speedup above 0, or off, but not '", compute, '\''));
}

Time parse_jitter(const std::string& written) {
  try {
    return written.empty() ? Time(0) : parse_time(written);
  } catch (const std::exception& cause) {
    throw std::runtime_error(text("--jitter: ", cause.what()));
  }
}

// Ranks may run in another folder.
void start_log(Lobby& lobby, const std::string& file) {
  const std::string path = to_utf8(std::filesystem::absolute(to_path(file)));
  if (path.size() >= lobby.event_log.size()) throw std::runtime_error("the path of the event log is too long");
  EventLog::create(path);
  std::ranges::copy(path, lobby.event_log.begin());
}

void write_summary_file(const std::string& path, const std::string& content) {
  const OwnedFile file = open_file(path, "wb");
  if (file && std::fputs(content.c_str(), file.get()) >= 0 && std::fflush(file.get()) == 0) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), text("cannot write the summary to '", path, '\''));
}

std::string in_full(double number) {
  char digits[32];
  return {digits, std::to_chars(std::begin(digits), std::end(digits), number).ptr};
}

std::string percent(double share) { return text(std::lround(100 * share), '%'); }

// Time after MPI_Finalize shows only in the totals.
Time last_clock(const World& world, int rank) {
  const Totals& totals = world.seats[rank].totals;
  return std::max(world.engine.clock(rank), totals.computing + totals.communicating);
}

struct Outcome {
  Time longest{};
  // Shares of all ranks' time.
  double computing = 0;
  double communicating = 0;
  double waiting = 0;
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
};

Outcome outcome_of(const World& world) {
  Outcome outcome;
  for (int rank = 0; rank < world.model.ranks; ++rank) {
    const Totals& totals = world.seats[rank].totals;
    const Time clock = last_clock(world, rank);
    outcome.longest = std::max(outcome.longest, clock);
    outcome.computing += to_seconds(totals.computing);
    outcome.communicating += to_seconds(totals.communicating);
    outcome.waiting += to_seconds(clock - totals.computing - totals.communicating);
    outcome.packets += totals.packets;
    outcome.bytes += totals.bytes;
  }
  if (const double all = outcome.computing + outcome.communicating + outcome.waiting; all > 0) {
    for (double* part : {&outcome.computing, &outcome.communicating, &outcome.waiting}) *part /= all;
  }
  return outcome;
}

std::string counted(std::uint64_t count, std::string_view thing) {
  return text(count, ' ', thing, count == 1 ? "" : "s");
}

}  // namespace

Simulation::Simulation(std::string_view net, std::string_view compute, int ranks, int ranks_per_node,
                       const SharedSpace& space, const RunOptions& options)
    : summary_file_(options.summary_file) {
  if (ranks < 1 || ranks_per_node < 1) throw std::runtime_error("a simulated job and its nodes need at least one rank");
  const Model model{.network = load_network(net),
                    .ranks = ranks,
                    .ranks_per_node = ranks_per_node,
                    .computing_counts = compute != "off",
                    .speedup = parse_speedup(compute)};
  world_ = std::make_unique<World>(space, &model);
  world_->lobby.jitter = parse_jitter(options.jitter);
  world_->lobby.seed = options.seed;
  if (!options.event_log.empty()) start_log(world_->lobby, options.event_log);
  if (!summary_file_.empty()) write_summary_file(summary_file_, "");
}

Simulation::~Simulation() = default;

void Simulation::rank_exited(int rank) { world_->report_exit(rank); }

int Simulation::current_fiber() const { return world_->lobby.current_fiber; }

std::string Simulation::progress() const {
  return text("simulated ", format_time(world_->engine.progress()), " so far");
}

void Simulation::finish_files() const {
  if (!summary_file_.empty()) {
    const Outcome outcome = outcome_of(*world_);
    write_summary_file(summary_file_, text("seconds ", in_full(to_seconds(outcome.longest)), "\ncomputing ",
                                           in_full(outcome.computing), "\ncommunicating ",
                                           in_full(outcome.communicating), "\nwaiting ", in_full(outcome.waiting),
                                           "\npackets ", outcome.packets, "\nbytes ", outcome.bytes, '\n'));
  }
  if (world_->lobby.event_log.front() == '\0') return;
  const EventLog log(world_->lobby.event_log.data());
  for (int rank = 0; rank < world_->model.ranks; ++rank) log.note_end(last_clock(*world_, rank), rank);
}

std::vector<LinkLoad> Simulation::link_loads(std::size_t named) const { return world_->engine.links().loads(named); }

std::vector<std::string> Simulation::summary() const {
  const Model& model = world_->model;
  const auto [longest, computing, communicating, waiting, packets, bytes] = outcome_of(*world_);
  std::vector lines{text("simulated ", format_time(longest), " on ", model.network.name.data(), ", ",
                         counted(model.ranks, "rank"), " on ", counted(model.nodes(), "node")),
                    text("computing ", model.computing_counts || computing > 0 ? percent(computing) : "off",
                         ", communicating ", percent(communicating), ", waiting ", percent(waiting)),
                    text(counted(packets, "packet"), " carried ", format_size(bytes))};
  if (const std::vector<LinkLoad> loads = link_loads(1); !loads.empty() && longest > Time(0)) {
    const double share = to_seconds(std::min(loads.front().busy, longest)) / to_seconds(longest);
    lines.push_back(text("busiest link: ", loads.front().link, ", busy ", percent(share), " of the time"));
  }
  if (world_->lobby.real_time_note.front() != '\0') lines.emplace_back(world_->lobby.real_time_note.data());
  return lines;
}

}  // namespace weft::sim
