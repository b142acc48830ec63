// Deals a job's ranks out to its hosts.
#pragma once

#include <string>
#include <vector>

#include "bootstrap/protocol.hpp"
#include "tools/mpiexec/options.hpp"

namespace weft::launch {

struct RankRun {
  int first = 0;
  int count = 0;
  bool operator==(const RankRun&) const = default;
};

// The ranks that run one program on one node.
struct Share {
  App app;  // its own count of ranks and its hosts mean nothing here
  int app_number = 0;
  std::vector<RankRun> ranks = {};
};

struct Node {
  Host host;
  std::vector<Share> shares = {};
  bool is_guest = false;

  int size() const;
};

// All that a node needs to start its ranks.
struct Assignment {
  control::Ticket ticket;  // with what all ranks have in common
  std::vector<Share> shares;
  Variables variables;
  std::string origin;  // the folder that relative names start from; empty for the current one
  Binding binding = Binding::none;
  bool wants_terminal = false;
  bool separate_errors = false;
  bool has_own_prefix = false;
};

class Placement {
 public:
  // `options` outlive it. Throws std::invalid_argument if their device cannot serve their hosts.
  explicit Placement(const Options& options);

  // Its ranks follow all others.
  void add_guest(const std::string& name, int ranks);

  // The first is this machine, which may have no rank.
  const std::vector<Node>& nodes() const { return nodes_; }
  int size() const { return size_; }
  bool is_all_here() const { return nodes_.size() == 1; }
  int node_of(int rank) const { return is_all_here() ? 0 : node_of_rank_[rank]; }

  // `ticket` has all that neither the options nor the placement decide.
  Assignment assignment_for(int node, control::Ticket ticket) const;

 private:
  void deal(std::size_t first_app, std::size_t end_app);
  int node_for(const Host& host);
  void note_nodes();

  const Options& options_;
  std::vector<Node> nodes_{{.host = {.name = "localhost"}}};
  int size_ = 0;
  std::vector<int> node_of_rank_;  // these two are empty if all are here
  std::string layout_;
};

}  // namespace weft::launch
