// What a collective algorithm is written over: it posts sends and receives on a Round, then awaits the Round.
#pragma once

#include <coroutine>
#include <memory>

#include "mpi/coll/task.hpp"
#include "mpi/core/process.hpp"
#include "mpi/datatype/scratch.hpp"

namespace weft {

// The messages that one collective operation has under way.
class Exchange final : private Observer {
 public:
  // With no `resumer`, awaiting a round waits on the spot, and the algorithm never suspends.
  Exchange(Process& process, int tag, Deferred* resumer) : process_(process), tag_(tag), resumer_(resumer) {}

  Process& process() const { return process_; }

  void send(const Comm& comm, const Buffer& buffer, PeerId to);
  void receive(const Comm& comm, const Buffer& buffer, int source, PeerId from);

  // Returns whether all that was posted is over.
  bool settle();
  void suspend(std::coroutine_handle<> algorithm) { suspended_ = algorithm; }
  void resume() { std::exchange(suspended_, nullptr).resume(); }

  // An error does not stop the algorithm, because the other ranks would then wait for ever. The first is kept.
  void note(const Error& error);
  std::unique_ptr<Error> take_error() { return std::move(error_); }

 private:
  struct HeldReceive {
    Peer* from = nullptr;
    Envelope pattern;
    Buffer buffer;
  };

  void post(const Envelope& pattern, const Buffer& buffer);
  void post_held();
  void on_finished(Request& request) override;

  Process& process_;
  const int tag_;
  Deferred* const resumer_;
  int pending_ = 0;
  HeldReceive held_;  // not posted yet, in case it can be taken straight from its link
  std::coroutine_handle<> suspended_;
  std::unique_ptr<Error> error_;
};

class Round {
 public:
  Round(Exchange& exchange, Comm& comm) : exchange_(&exchange), comm_(&comm) {}

  Comm& comm() const { return *comm_; }
  int rank() const { return comm_->rank; }
  int size() const { return comm_->size(); }
  Pool& pool() const { return exchange_->process().pool; }

  // Messages between two ranks match in the order in which each posts them.
  void send(const Buffer& buffer, int to) const { exchange_->send(*comm_, buffer, (*comm_->peers)[to]); }
  void receive(const Buffer& buffer, int from) const {
    exchange_->receive(*comm_, buffer, from, (*comm_->peers)[from]);
  }
  // A rank's message to itself.
  void copy(const Buffer& from, const Buffer& to) const;

  bool await_ready() const { return exchange_->settle(); }
  void await_suspend(std::coroutine_handle<> algorithm) const { exchange_->suspend(algorithm); }
  void await_resume() const {}

 private:
  Exchange* exchange_;
  Comm* comm_;
};

}  // namespace weft
