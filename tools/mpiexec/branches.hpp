// The agents that this process talks to directly, and the ways to those behind them. mpiexec is the root of a tree,
// and each agent may be a fork in it.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "platform/children.hpp"
#include "tools/mpiexec/trunk.hpp"

namespace weft::launch {

class Branches {
 public:
  // Gets the frames of all nodes behind us, each with its node's number. The last of a direct one is `lost`.
  using OnFrame = std::function<void(Frame)>;

  Branches(asio::io_context& io, Children& children, OnFrame on_frame);
  ~Branches();

  // Starts an agent, which is lost after `patience` seconds of silence. The login may take longer.
  void reach(int node, const Login& login, int patience);
  // A guest, who speaks for no other node.
  void adopt(int node, std::shared_ptr<Trunk> trunk);

  // Dropped if the way to its node is gone.
  void send(Frame frame);
  // Sends `leave` to each agent, and gives up on those that have not answered yet.
  void dismiss_all(const Frame& leave);
  // Gives up on all that are left.
  void cut_all(const std::string& why);
  bool are_all_gone() const;

 private:
  class Branch;

  asio::io_context& io_;
  Children& children_;
  OnFrame on_frame_;
  std::map<int, std::unique_ptr<Branch>> branches_;
  std::map<int, Branch*> ways_;  // learned from what comes up
};

}  // namespace weft::launch
