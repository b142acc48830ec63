// Machines that join a job by themselves, with a ticket: SECRET-PORT-ADDRESS+ADDRESS...
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/mpiexec/trunk.hpp"

namespace weft::launch {

struct Guest {
  std::string name;
  int ranks = 0;
  std::shared_ptr<Trunk> trunk;
};

class Invitation {
 public:
  // Listens, and shows the ticket. It must live as long as `io` runs.
  Invitation(asio::io_context& io, const Options& options);
  ~Invitation();

  // Runs `io` until all have come, and then stops listening. Throws LaunchError after the options' time-out.
  std::vector<Guest> await_guests();

  // For control::key_variable.
  const std::string& key() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// These throw if the ticket is damaged, or leads to no job that waits.
std::string key_in(const std::string& ticket);
ConduitPtr follow_ticket(asio::io_context& io, const std::string& ticket);

}  // namespace weft::launch
