// One rank's end of the simulated network: its clock, what sending and receiving cost it, and how much it may have
// on the way to each peer. One thread at a time calls it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "platform/flat_map.hpp"
#include "sim/adapter.hpp"
#include "sim/host.hpp"
#include "sim/jitter.hpp"
#include "sim/lookout.hpp"
#include "sim/port.hpp"
#include "sim/program_time.hpp"

namespace weft::sim {

class Receiver {
 public:
  // `body` is valid during the call, which may send but does not poll.
  virtual void receive(int source, const Label& label, const std::byte* body) = 0;

 protected:
  ~Receiver() = default;
};

class Endpoint {
 public:
  Endpoint(std::unique_ptr<Host> host, int rank);

  const Model& model() const { return model_; }
  int node() const { return model_.node_of(rank_); }

  // For the caller's own state about a peer. It starts as null, and is found along with ours.
  void*& attachment(int peer) { return flows_[peer].attachment; }

  // Space for a packet's body, or null until the peer has taken earlier ones. commit() is the next call.
  std::byte* reserve(int destination, std::size_t bytes);
  void commit(const Label& label);

  // Delivers what has arrived by this rank's clock, once that is certain. Returns whether anything had.
  bool poll(Receiver& receiver);
  // Moves the clock to the next arrival. Returns false, in every rank, if there can be none.
  [[nodiscard]] bool sleep();
  // Moves the clock a step, or to the next arrival if that is sooner.
  void idle();
  Time now();
  // Adds the computing that has been measured so far, and nothing else.
  Account account();
  // These two only look.
  Time clock() const { return clock_; }
  bool is_in_call() const { return depth_ != 0; }
  // The program says that it has computed for so long, on a node of speed 1.
  void declare_computing(Time time);
  // The program sleeps. Ranks whose clocks are behind its waking run first.
  void rest(Time time);

  // As in Adapter.
  std::uint64_t expose(std::span<std::byte> memory, unsigned rights);
  void hide(std::uint64_t key);
  // Empty unless an operation has ended or a peer has written to this rank.
  std::optional<std::vector<Adapter::Outcome>> take_adapter_news();
  // Pays for starting an operation, and calls `start` with the time, in the rank's turn.
  void offload(Adapter::Action action, const std::function<void(Adapter&, Time)>& start);

  // `attendant`, unless it is empty, is called at each arrival while the program computes or sleeps.
  void set_attendant(std::function<void()> attendant);
  // Says that the program, and not the MPI layer, has been running, so the attendant may.
  void return_from_program();

  // Nobody waits for this rank's clock until it reopens.
  void close();
  void reopen();

 private:
  // A step that grows while a program does nothing but ask, so that its loop ends soon and overshoots little.
  class Backoff {
   public:
    Backoff(Time first, int growth_divisor, Time cap) : first_(first), growth_divisor_(growth_divisor), cap_(cap) {}
    Time next() { return std::exchange(step_, std::min(cap_, step_ + step_ / growth_divisor_)); }
    void reset() { step_ = first_; }

   private:
    Time first_;
    int growth_divisor_;
    Time cap_;
    Time step_ = first_;
  };

  struct Flow {
    std::uint64_t in_flight = 0;  // sent to the peer, and not yet credited
    std::uint64_t taken = 0;      // received from it, likewise
    Time last_start{};            // of a packet to it
    void* attachment = nullptr;
  };

  class Visit;
  friend class Aside;
  // The attendant uses the MPI layer, and so cannot run in the middle of that.
  enum class Caller : std::uint8_t { library, program };

  void enter(Caller caller = Caller::library);
  void leave();
  template <class Action>
  void take_turn(Action action);
  void pass(Time time, bool is_computing);
  void attend_until(Time end);
  void catch_up();
  void show_remote_writes();
  Adapter& adapter();
  std::unique_lock<std::recursive_mutex> keep_lookout_off();
  bool look_out();
  void spend(Time overhead);
  void accept(const Packet& packet, Receiver& receiver);

  std::unique_ptr<Host> host_;
  int rank_;
  const Model& model_;
  Engine& engine_;
  Totals& totals_;
  Port port_;
  Jitter jitter_;

  Time clock_{};
  int depth_ = 0;                    // of calls into the simulator; at 0 the program is computing
  Caller caller_ = Caller::library;  // of the outermost
  std::function<void()> attendant_;
  std::unique_ptr<Adapter> adapter_;  // made on first use
  Packet reserved_;
  FlatMap<Flow> flows_;
  Backoff idle_step_{std::chrono::nanoseconds(50), 32, std::chrono::milliseconds(1)};
  Backoff clock_tick_{std::chrono::nanoseconds(1), 256, std::chrono::microseconds(10)};
  std::unique_ptr<Lookout> lookout_;  // last, as its thread uses the rest
  std::unique_lock<std::recursive_mutex> visit_lock_;
};

}  // namespace weft::sim
