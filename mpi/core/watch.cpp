#include "mpi/core/watch.hpp"

#include <memory>

#include "mpi/core/process.hpp"

namespace weft {
namespace {

class Watch final : public Tap {
 public:
  explicit Watch(Process& process) : process_(process) {}

  void on_send(Send& /*send*/) override {}
  void on_post(Receive& /*receive*/) override {}
  void on_match(Receive& /*receive*/, Peer& /*from*/, const Envelope& /*envelope*/, std::size_t /*bytes*/) override {}

 private:
  [[maybe_unused]] Process& process_;
};

}  // namespace

void start_watching(Process& process) {
  process.is_watched = process.checker || process.recorder;
  if (process.is_watched) process.messenger().set_tap(std::make_unique<Watch>(process));
}

void enter_watched(Process& /*process*/) {}

void leave_watched(Process& /*process*/) noexcept {}

}  // namespace weft
