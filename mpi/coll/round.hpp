// What a collective algorithm is written over: it posts sends and receives on a Round, then awaits the Round.
#pragma once

#include <coroutine>
#include <cstdint>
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
  int tag() const { return tag_; }

  bool is_blocking() const { return resumer_ == nullptr; }

  void send(std::uint64_t context, int source, const Buffer& buffer, PeerId to);
  void receive(std::uint64_t context, int source, const Buffer& buffer, PeerId from);

  // Takes over a request that has not finished.
  void adopt(Request& request);

  // Returns whether all that was posted is over.
  bool settle(const Comm& comm);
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

// Which of a communicator's ranks take part in a round.
enum class Team : std::uint8_t { all, node, leaders };

// Ranks are numbered within the round's team. On an intercommunicator, messages go to and come from the other group.
class Round {
 public:
  Round(Exchange& exchange, Comm& comm)
      : exchange_(&exchange), comm_(&comm), context_(comm.context.collective()), rank_(comm.rank), size_(comm.size()) {}

  Comm& comm() const { return *comm_; }
  Team team() const { return team_; }
  int tag() const { return exchange_->tag(); }
  int rank() const { return rank_; }
  int size() const { return size_; }
  Pool& pool() const { return exchange_->process().pool; }
  bool is_blocking() const { return exchange_->is_blocking(); }

  // The ranks that lie 0 to size() places away, in a ring.
  int after(int distance) const { return rank_ + distance - (rank_ + distance >= size_ ? size_ : 0); }
  int before(int distance) const { return after(size_ - distance); }

  bool is_inter() const { return comm_->is_inter(); }
  // How many ranks there are to send to.
  int peers() const { return is_inter() ? comm_->peers->size() : size_; }
  bool is_root(int root) const { return root == (is_inter() ? MPI_ROOT : rank_); }

  // This rank's own group of an intercommunicator.
  Round own_side() const;
  // Where runs of `node_size` ranks share a node: this rank's run, and the ranks at the same place in each.
  Round node(int node_size) const { return part(Team::node, rank_ - rank_ % node_size, 1, node_size); }
  Round leaders(int node_size) const { return part(Team::leaders, rank_ % node_size, node_size, size_ / node_size); }

  // Messages between two ranks match in the order in which each posts them.
  void send(const Buffer& buffer, int to) const {
    exchange_->send(context_, comm_->rank, buffer, (*comm_->peers)[in_comm(to)]);
  }
  void receive(const Buffer& buffer, int from) const {
    exchange_->receive(context_, in_comm(from), buffer, (*comm_->peers)[in_comm(from)]);
  }
  // For the network's broadcast: the round that it needs, and a message to all others for each packet's worth of bytes.
  Round for_hardware() const;
  void send_to_all(const Buffer& bytes) const;
  // A rank's message to itself.
  void copy(const Buffer& from, const Buffer& to) const;

  bool await_ready() const { return exchange_->settle(*comm_); }
  void await_suspend(std::coroutine_handle<> algorithm) const { exchange_->suspend(algorithm); }
  void await_resume() const {}

 private:
  int in_comm(int rank) const { return first_ + rank * stride_; }
  Round part(Team team, int first, int stride, int size) const;

  Exchange* exchange_;
  Comm* comm_;
  std::uint64_t context_;
  int rank_;
  int size_;
  int first_ = 0;
  int stride_ = 1;
  Team team_ = Team::all;
};

}  // namespace weft
