#include "tools/mpiexec/placement.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "bootstrap/nodes.hpp"
#include "bootstrap/settings.hpp"
#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/letter_case.hpp"
#include "platform/process.hpp"

namespace weft::launch {
namespace {

// How many ranks each host takes in one turn. With no counts at all, equal blocks keep neighbours together.
std::vector<int> turns_of(const std::vector<Host>& hosts, int ranks, std::optional<int> ranks_per_node) {
  const bool has_counts = std::ranges::any_of(hosts, [](const Host& host) { return host.slots.has_value(); });
  const auto count = static_cast<int>(hosts.size());
  std::vector<int> turns(count);
  for (int index = 0; index < count; ++index) {
    const int equal_part = ranks / count + (index < ranks % count ? 1 : 0);
    turns[index] = ranks_per_node.value_or(has_counts ? hosts[index].slots.value_or(1) : equal_part);
  }
  return turns;
}

App app_on(const Host& host, const App& app) {
  App changed{0, app.arguments, host.directory.empty() ? app.directory : host.directory, app.search_path,
              app.variables};
  if (!host.program.empty()) changed.arguments[0] = host.program;
  if (!host.interfaces.empty()) changed.variables.emplace_back(name_of(Setting::interfaces), host.interfaces);
  return changed;
}

DeviceKind device_for(const Options& options) {
  if (options.net) return DeviceKind::sim;
  return device_named(options.device.value_or(setting_in(options, Setting::device)));
}

}  // namespace

int Node::size() const {
  int ranks = 0;
  for (const Share& share : shares) {
    for (const RankRun& run : share.ranks) ranks += run.count;
  }
  return ranks;
}

// A part that names no hosts goes on where the one before it stopped.
Placement::Placement(const Options& options) : options_(options) {
  for (std::size_t first = 0, end = 0; first < options.apps.size(); first = end) {
    for (end = first + 1; end < options.apps.size() && options.apps[end].hosts.empty();) ++end;
    deal(first, end);
  }
  note_nodes();
  const auto is_used = [](const Node& node) { return !node.shares.empty(); };
  if (std::ranges::count_if(nodes_, is_used) + options.invited > 1 &&
      options.device.value_or(setting_in(options, Setting::device)) == "shm") {
    throw std::invalid_argument("the device shm cannot join several hosts");
  }
}

void Placement::deal(std::size_t first_app, std::size_t end_app) {
  std::vector<Host> hosts = options_.apps[first_app].hosts;
  if (hosts.empty()) hosts.push_back(nodes_.front().host);
  int ranks = 0;
  for (std::size_t app = first_app; app < end_app; ++app) ranks += options_.apps[app].ranks;
  const std::vector<int> turns =
      hosts.size() == 1 ? std::vector{ranks} : turns_of(hosts, ranks, options_.ranks_per_node);
  std::size_t turn = 0;
  int room = turns[0];
  for (std::size_t app = first_app; app < end_app; ++app) {
    std::map<std::size_t, std::pair<int, std::size_t>> shares;  // by turn: the node, and which of its shares
    for (int left = options_.apps[app].ranks; left > 0;) {
      while (room == 0) room = turns[turn = (turn + 1) % turns.size()];
      if (!shares.contains(turn)) {
        const int node = node_for(hosts[turn]);
        shares[turn] = {node, nodes_[node].shares.size()};
        nodes_[node].shares.push_back({app_on(hosts[turn], options_.apps[app]), static_cast<int>(app)});
      }
      const int count = std::min(left, room);
      nodes_[shares[turn].first].shares[shares[turn].second].ranks.push_back({size_, count});
      size_ += count;
      left -= count;
      room -= count;
    }
  }
}

int Placement::node_for(const Host& host) {
  if (is_this_machine(host)) return 0;
  const auto is_the_same = [&](const Node& node) {
    return lower_case(node.host.name) == lower_case(host.name) && node.host.login == host.login &&
           node.host.ssh_port == host.ssh_port && node.host.prefix == host.prefix;
  };
  const auto number = static_cast<int>(std::ranges::find_if(nodes_, is_the_same) - nodes_.begin());
  if (number == std::ssize(nodes_)) nodes_.push_back({host});
  return number;
}

void Placement::add_guest(const std::string& name, int ranks) {
  nodes_.push_back({.host = {.name = name}, .shares = {{.app = {}, .ranks = {{size_, ranks}}}}, .is_guest = true});
  size_ += ranks;
  note_nodes();
}

void Placement::note_nodes() {
  if (is_all_here()) return;
  node_of_rank_.resize(size_);
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    for (const Share& share : nodes_[node].shares) {
      for (const RankRun& run : share.ranks) std::fill_n(node_of_rank_.begin() + run.first, run.count, node);
    }
  }
  layout_ = Nodes::layout_of(node_of_rank_);
}

Assignment Placement::assignment_for(int node, control::Ticket ticket) const {
  ticket.job.size = size_;
  ticket.job.device = device_for(options_);
  ticket.layout = layout_;
  // Shared memory needs no word from us, so a rank of another data format could use it before we knew.
  ticket.has_several_programs = nodes_[node].shares.size() > 1 || nodes_[node].is_guest;
  Assignment assignment{.ticket = ticket,
                        .shares = nodes_[node].shares,
                        .variables = {},
                        .origin = options_.origin,
                        .binding = options_.binding,
                        .wants_terminal = is_terminal(Stream::out),
                        // One pipe for both keeps the order in which a rank wrote to them.
                        .separate_errors = !streams_are_joined() || options_.labels == Labels::rank_and_stream,
                        .has_own_prefix = node != 0 && !nodes_[node].host.prefix.empty()};
  if (node != 0) {
    // All ranks must agree on these, so even one that is not set here is passed on.
    for (const SettingInfo& info : settings) {
      const std::optional<std::string> value = variable_in(options_.variables, std::string(info.name));
      if (is_for_whole_job(info.name) || (value && !nodes_[node].is_guest)) {
        assignment.variables.emplace_back(info.name, value.value_or(""));
      }
    }
    if (options_.timeout && nodes_[node].is_guest) assignment.variables.emplace_back(control::timed_variable, "1");
    if (nodes_[node].is_guest) return assignment;
    assignment.origin = to_utf8(std::filesystem::current_path());
  }
  assignment.variables.insert(assignment.variables.end(), options_.variables.begin(), options_.variables.end());
  return assignment;
}

}  // namespace weft::launch
