// What MPI_Open_port opens: a listening socket of its own, so that the system refuses callers as soon as it is closed.
// Its name holds the secret that both ends prove. All calls here block, and throw with words for the user.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace weft::tcp {

// A connected socket over which two processes trade byte strings.
struct Call {
  // Sends `own` and returns what the other end sent.
  std::string trade(const std::string& own) const;

  std::uintptr_t socket = 0;
  bool speaks_first = true;  // both ends may, as long as their strings fit the socket's buffers
  std::shared_ptr<void> owner = nullptr;
};

class Port {
 public:
  Port();

  const std::string& name() const { return name_; }

  // Waits for the next caller that is still waiting itself.
  Call answer();
  // Ends an answer() in any thread. The socket closes with this object.
  void interrupt();

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::string name_;
};

// Waits for the port's answer(), for at most `patience`.
Call call(const std::string& port_name, std::optional<std::chrono::milliseconds> patience);

}  // namespace weft::tcp
