#include "mpi/core/watch.hpp"

#include <memory>

#include "mpi/check/checker.hpp"
#include "mpi/core/process.hpp"
#include "mpi/record/recorder.hpp"

namespace weft {
namespace {

class Watch final : public Tap {
 public:
  explicit Watch(Process& process) : process_(process) {}

  void on_send(Send& send) override {
    if (process_.checker) process_.checker->messages.on_send(send);
    if (process_.recorder) process_.recorder->on_send(send);
  }
  void on_post(Receive& receive) override {
    if (process_.checker) process_.checker->messages.on_post(receive);
  }
  void on_match(Receive& receive, Peer& from, const Envelope& envelope, std::size_t bytes) override {
    if (process_.checker) process_.checker->messages.on_match(receive, from, envelope);
    if (process_.recorder) process_.recorder->on_match(from, envelope, bytes);
  }
  void on_label(Peer& from, const Envelope& envelope, std::string_view label) override {
    if (process_.checker) process_.checker->messages.on_label(from, envelope, label);
  }
  void on_hold(Arrival& arrival) override {
    if (process_.checker) process_.checker->messages.on_hold(arrival);
  }
  void on_take(Receive& receive, Arrival& arrival) override {
    if (process_.checker) process_.checker->messages.on_take(receive, arrival);
  }
  void on_broadcast(Peer& to, const Envelope& envelope, std::size_t bytes) override {
    if (process_.recorder) process_.recorder->on_broadcast(to, envelope, bytes);
  }
  void before_poll() override {
    if (process_.recorder) process_.recorder->before_poll();
  }
  void after_poll(bool happened) override {
    if (process_.recorder) process_.recorder->after_poll(happened);
  }

 private:
  Process& process_;
};

}  // namespace

void start_watching(Process& process) {
  process.checker = make_checker(process);
  process.recorder = Recorder::start(process);
  process.is_watched = process.checker || process.recorder;
  if (process.is_watched) process.messenger().set_tap(std::make_unique<Watch>(process));
}

void enter_watched(Process& process) {
  if (process.recorder) process.recorder->enter();
}

void leave_watched(Process& process) noexcept {
  if (process.recorder) process.recorder->leave();
}

}  // namespace weft
