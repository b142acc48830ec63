// The launcher's side of the job's other hosts. Their ranks look to it like its own children.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tools/mpiexec/branches.hpp"

namespace weft::launch {

class Cluster {
 public:
  struct Handlers {
    std::function<void()> on_prepared;                                      // every host has found its programs
    std::function<void(int status, const std::string& reason)> on_failure;  // the endings of its ranks follow
    std::function<void()> on_gone;                                          // all, after dismiss()
  };

  // Starts the agents. `guests` are the connections of the placement's last nodes.
  Cluster(asio::io_context& io, Children& children, const Options& options, const Placement& placement,
          control::Ticket ticket, const std::vector<std::shared_ptr<Trunk>>& guests, Handlers handlers);
  ~Cluster();

  // Rank 0 gets our standard input.
  RankStreams start(int rank, Children::OnEnding on_ending);

  void interrupt(const Ending& ending);
  // Each rank's ending is reported within a few seconds, whatever has become of its host.
  void kill_all();
  // The job is over.
  void dismiss(int status, const std::string& reason);
  bool is_gone() const { return branches_.are_all_gone(); }

 private:
  class FarConduit;
  enum class State { unreached, reaching, ready, prepared, lost };

  struct Agent {
    State state = State::unreached;
    int parent = 0;
  };

  struct FarRank {
    std::map<Lane, std::shared_ptr<FarConduit>> lanes;
    Children::OnEnding on_ending;  // until it has been called
  };

  void reach_children_of(int parent);
  void reach(int node);
  void on_frame(const Frame& frame);
  void on_ready(int node);
  void on_rank_frame(const Frame& frame);
  void on_lost(const Frame& frame);
  void abandon(int node);
  void tell_all(Frame frame);
  void cut_off_later();
  void forward_input(const ConduitPtr& to);

  asio::io_context& io_;
  const Placement& placement_;
  const control::Ticket ticket_;
  const std::string ssh_;
  const int patience_;
  const Handlers handlers_;
  std::vector<Agent> agents_;  // by node; the first is this machine, and unused
  std::map<int, FarRank> ranks_;
  Branches branches_;
  asio::steady_timer timer_;
  ConduitPtr input_;
  bool separate_errors_ = false;
  bool is_ending_ = false;
  bool is_dismissed_ = false;
};

}  // namespace weft::launch
