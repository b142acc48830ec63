#include "sim/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "platform/text.hpp"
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

std::string counted(std::uint64_t count, std::string_view thing) {
  return text(count, ' ', thing, count == 1 ? "" : "s");
}

}  // namespace

Simulation::Simulation(std::string_view net, std::string_view compute, int ranks, int ranks_per_node,
                       const SharedSpace& space) {
  if (ranks < 1 || ranks_per_node < 1) throw std::runtime_error("a simulated job and its nodes need at least one rank");
  const Model model{.network = load_network(net),
                    .ranks = ranks,
                    .ranks_per_node = ranks_per_node,
                    .computing_counts = compute != "off",
                    .speedup = parse_speedup(compute)};
  world_ = std::make_unique<World>(space, &model);
}

Simulation::~Simulation() = default;

void Simulation::rank_exited(int rank) { world_->report_exit(rank); }

std::vector<std::string> Simulation::summary() const {
  const Model& model = world_->model;
  Time longest{};
  double all = 0;
  double computing = 0;
  double communicating = 0;
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
  for (int rank = 0; rank < model.ranks; ++rank) {
    const Totals& totals = world_->seats[rank].totals;
    const Time clock = std::max(world_->engine.clock(rank), totals.computing + totals.communicating);
    longest = std::max(longest, clock);
    all += to_seconds(clock);
    computing += to_seconds(totals.computing);
    communicating += to_seconds(totals.communicating);
    packets += totals.packets;
    bytes += totals.bytes;
  }
  const auto share = [&](double part) { return text(std::lround(all > 0 ? 100 * part / all : 0), '%'); };
  return {text("simulated ", format_time(longest), " on ", model.network.name.data(), ", ",
               counted(model.ranks, "rank"), " on ", counted(model.nodes(), "node")),
          text("computing ", model.computing_counts ? share(computing) : "off", ", communicating ",
               share(communicating), ", waiting ", share(all - computing - communicating)),
          text(counted(packets, "packet"), " carried ", format_size(bytes))};
}

}  // namespace weft::sim
