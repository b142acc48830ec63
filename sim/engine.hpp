// The discrete-event engine: it moves packets over links in time order and decides which ranks may run.
// It never blocks and knows nothing of processes; a host gives it one caller at a time and wakes whom it names.
//
// An event is handled only once no running rank can still cause an earlier one, so the outcome does not depend on
// the order in which ranks get their turns.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/arena.hpp"
#include "sim/event.hpp"
#include "sim/event_queue.hpp"
#include "sim/links.hpp"
#include "sim/model.hpp"
#include "sim/running_clocks.hpp"

namespace weft::sim {

class EventLog;

class Engine {
 public:
  enum class Status : std::uint8_t {
    running,
    catching_up,  // until all that arrives by its clock is known
    listening,    // until a packet arrives, or its alarm
    away,         // outside MPI: it may exit, or come back
    finished,
  };

  Engine(const Model& model, SharedArrays& arrays);

  Arena& arena() { return arena_; }
  const Links& links() const { return links_; }
  Time lookahead() const { return lookahead_; }
  Status status(int rank) const { return ranks_[rank].status; }
  Time clock(int rank) const { return ranks_[rank].clock; }
  int unfinished_ranks() const { return model_.ranks - state_.finished_ranks; }
  int present_ranks() const { return unfinished_ranks() - state_.away_ranks; }
  bool is_present(int rank) const { return status(rank) != Status::away && status(rank) != Status::finished; }
  // How far the simulation has come. Any process may ask, out of turn.
  Time progress() const { return state_.latest_event.load(std::memory_order_relaxed); }
  // The running rank that holds the others back, if any is running.
  std::optional<int> laggard() const;

  void log_to(const EventLog& log) { log_ = &log; }

  // Moves a running rank's clock to `time`, unless it is already later.
  void reach(int rank, Time time);
  // `start` is when the packet enters its first link, or when a credit arrives: at least lookahead() past the
  // sender's clock.
  void send(const Packet& packet, Time start);
  // The rank's next packet, if it arrived by `time`. The caller releases its body.
  std::optional<Packet> receive(int rank, Time time);
  void release_body(const Packet& packet);
  // The rank will receive soon.
  void expect(int rank) const {
    if (ranks_[rank].inbox.first != Ref::none) arena_.expect(ranks_[rank].inbox.first, sizeof(Event));
  }

  // The same for the rank's adapter. Until a running rank has taken such a packet, others wait as if its clock stood at
  // the arrival, so it can still answer from then.
  std::optional<Event> receive_for_adapter(int rank, Time time);
  bool adapter_has_packets(int rank) const { return ranks_[rank].adapter_inbox.first != Ref::none; }
  // The sender's adapter gets `receipt` once every copy has arrived.
  void broadcast(const Packet& packet, const Label& receipt, Time start);
  // An attended rank answers packets that arrive while it computes, so each takes its clock back to the arrival.
  void set_attended(int rank, bool is_attended) { ranks_[rank].is_attended = is_attended; }
  // How far another may move the clock of a rank that is computing.
  Time free_until(int rank) const { return ranks_[rank].is_attended ? first_arrival(ranks_[rank].inbox) : never; }

  // These two may leave the rank waiting, until advance() names it.
  void catch_up(int rank);
  void listen(int rank, Time deadline);
  // Whether the rank's listen() ended because nothing can ever arrive.
  bool is_deadlocked(int rank) const { return ranks_[rank].deadlocked; }

  // The others go on without a rank that is away, and its packets wait. It comes back no earlier than they have got to.
  void step_away(int rank);
  void come_back(int rank, Time time);
  // The rank takes no further part. What it has sent still arrives.
  void finish(int rank);

  // Handles every event that is now certain, and adds the ranks that may run again to `resumed`.
  void advance(std::vector<int>& resumed);

 private:
  struct State {
    std::atomic<Time> latest_event;
    Time settled;  // all that arrives earlier is in the inboxes
    int finished_ranks;
    int away_ranks;
    EventQueue::State queue;
  };

  struct Inbox {
    Ref first;
    Ref last;
  };

  struct Rank {
    Status status;
    bool deadlocked;
    bool is_attended;
    Time clock;
    std::uint64_t events_made;
    Ref alarm;  // any other of its alarms is stale
    Inbox inbox;
    Inbox adapter_inbox;
  };

  Event& at(Ref event) const { return arena_.at<Event>(event); }
  Time first_arrival(const Inbox& inbox) const { return inbox.first == Ref::none ? never : at(inbox.first).time; }
  void append(Inbox& inbox, Ref packet);
  Event take_first(Inbox& inbox);
  Time horizon() const;
  void update_horizon(int rank);
  Ref store(const Event& event);
  Ref schedule(Event event);
  void suspend(int rank, Status status, Time alarm);
  void resume(int rank, Time time, std::vector<int>& resumed);
  void cross_links(Ref packet);
  void arrive(Ref packet, std::vector<int>& resumed);
  void arrive_at_adapter(Ref packet, std::vector<int>& resumed);
  void drop_for_adapter(int rank);
  void fan_out(Ref broadcast);
  void sound(Ref alarm, std::vector<int>& resumed);
  void declare_deadlock(std::vector<int>& resumed);

  const Model& model_;
  Time lookahead_;
  State& state_;
  std::span<Rank> ranks_;
  Links links_;
  RunningClocks running_;
  Arena arena_;
  EventQueue queue_;
  const EventLog* log_ = nullptr;
};

}  // namespace weft::sim
