#include "mpi/coll/planner.hpp"

#include <algorithm>

#include "bootstrap/settings.hpp"
#include "mpi/comm/locality.hpp"

namespace weft {
namespace {

// Opening a hall costs about what this many calls lose without one.
constexpr int calls_before_opening = 16;
constexpr int calls_before_trying_again = 1024;

// Ranks of different jobs have different ideas of the route between them, so all assume this one.
constexpr Route between_jobs{.latency = 10e-6, .bandwidth = 1e9};

Algorithm forced_algorithm(Process& process) {
  if (!process.forced_algorithm) {
    const auto names = split(std::ranges::find(settings, Setting::algorithm, &SettingInfo::setting)->choices, '|');
    process.forced_algorithm =
        static_cast<Algorithm>(std::ranges::find(names, value_of(Setting::algorithm)) - names.begin());
  }
  return *process.forced_algorithm;
}

// How many neighbouring ranks of the group share each node, or 1 if that is not the same throughout.
int ranks_on_each_node(const Group& group, int ranks_per_node, const Job& job) {
  const auto node_of = [&](int rank) {
    return job.nodes ? job.nodes->node_of(group[rank].rank) : group[rank].rank / ranks_per_node;
  };
  int count = 1;
  while (count < group.size() && node_of(count) == node_of(0)) ++count;
  if (count == 1 || group.size() % count != 0) return 1;
  if (count == ranks_per_node && group.is_strided() && group.stride() == 1) return count;
  for (int rank = count; rank < group.size(); ++rank) {
    if (node_of(rank) != node_of(rank - rank % count)) return 1;
  }
  return count;
}

Machine machine_of(const Group& group, const Traits& traits, const Job& job) {
  Machine machine{
      .ranks = group.size(),
      .node_size = ranks_on_each_node(group, traits.ranks_per_node, job),
      .far = {traits.latency, traits.bandwidth, traits.busy_share, traits.eager_limit, traits.simulated,
              traits.latency_growth, traits.busy_growth, traits.adapter_gap, traits.is_bus},
      .near = {traits.node_latency, traits.node_bandwidth, traits.busy_share, traits.eager_limit, traits.simulated}};
  machine.has_broadcast =
      traits.has_broadcast && group.is_strided() && group.stride() * machine.node_size == traits.ranks_per_node;
  if (machine.node_size == machine.ranks) machine = machine.node();
  // Ranks on different machines would not agree on this.
  if (!traits.simulated && is_on_one_machine(group, job)) {
    machine.crowding = std::max(1.0, static_cast<double>(job.ranks_here()) / job.cores);
  }
  return machine;
}

}  // namespace

Planner::Planner(Comm& comm)
    : machine_{.ranks = comm.size(), .far = between_jobs, .near = between_jobs},
      forced_(forced_algorithm(comm.process)),
      calls_until_hall_(forced_ == Algorithm::on_node ? 0 : calls_before_opening) {
  if (!is_one_job(*comm.group)) return;
  const Traits& traits = comm.process.device->traits();
  const Job& job = comm.process.bootstrap->job();
  machine_ = machine_of(*comm.group, traits, job);
  shares_memory_ = is_on_one_machine(*comm.group, job) && Hall::is_possible(traits, job);
}

Planner::Choice Planner::decide(Collective collective, const Load& load) const {
  const bool prefers_hall = shares_memory_ && cheapest(collective, machine_, load, forced_) == Algorithm::on_node;
  Load by_messages = load.without(Algorithm::on_node);
  // A ring groups the terms differently, and a sum should keep its bits when the hall opens.
  if (prefers_hall && collective == Collective::allreduce) by_messages = by_messages.without(Algorithm::ring);
  return {load, cheapest(collective, machine_, by_messages, forced_), prefers_hall};
}

Algorithm Planner::choose_for_part(Team team, Collective collective, const Load& load) const {
  const Machine part = team == Team::node ? machine_.node() : machine_.leaders();
  return cheapest(collective, part, load.without(Algorithm::on_node), forced_);
}

bool Planner::try_to_open_hall(const Round& round) {
  if (calls_until_hall_-- > 0) return false;
  calls_until_hall_ = calls_before_trying_again;
  hall_ = Hall::open(round);
  return hall_ != nullptr;
}

}  // namespace weft
