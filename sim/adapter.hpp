// One rank's share of its node's network adapter: remote DMA, atomics and the hardware broadcast.
//
// An operation goes in pieces, each a request that crosses the links and an answer that crosses back. Only a rank
// itself can touch its memory on every host, so it serves what has come for it the next time it calls the simulator.
// Its answers still bear the time of their requests, since the engine has held everybody else back for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/jitter.hpp"
#include "sim/port.hpp"
#include "sim/world.hpp"

namespace weft::sim {

// The functions that send are called in the rank's turn, with its clock as `now`.
class Adapter {
 public:
  enum class Action : std::uint8_t { put, get, fetch_and_add, compare_and_swap, flush, broadcast };
  static constexpr unsigned right_to(Action action) { return 1U << static_cast<unsigned>(action); }

  // The caller's name for an operation.
  using Ticket = void*;

  struct Operation {
    Action action = Action::flush;
    int peer = 0;
    Ticket ticket = nullptr;
    std::uint64_t key = 0;
    std::uint64_t address = 0;
    std::vector<std::span<std::byte>> memory = {};  // this rank's side; for an atomic, where the old value goes
    std::uint64_t operand = 0;
    std::uint64_t expected = 0;
  };

  struct Outcome {
    Ticket ticket = nullptr;
    std::string failure;  // empty if there was none
  };

  Adapter(World& world, int rank, const Port& port, Jitter& jitter);

  // `rights` is a sum of right_to(). Returns the key.
  std::uint64_t expose(std::span<std::byte> memory, unsigned rights);
  void hide(std::uint64_t key) { exposed_.erase(key); }

  // What starting it costs the rank's processor.
  static Time overhead(const Network& network, Action action);
  // Returns whether it is already over. If not, it will have an outcome.
  bool start(Operation operation, Time now);
  // Copies a packet to the other ranks that lie `first`, and a node's worth of ranks apart, on `nodes` nodes.
  void broadcast(int first, int nodes, const Label& label, std::span<const std::byte> body, Ticket ticket, Time now);

  // Deals with the requests and answers that have arrived by `now`.
  void serve(Time now);

  // Whether the rank's memory may change while it does nothing.
  bool is_active() const { return !exposed_.empty() || !queues_.empty(); }
  bool has_news() const { return was_written_ || !outcomes_.empty(); }
  // Ends the news. Until the next call it is in order to start further operations.
  std::vector<Outcome> take_outcomes();

 private:
  enum class Refusal : std::uint8_t { none, key, range, right, alignment };
  struct Note;

  struct Exposure {
    std::span<std::byte> memory;
    unsigned rights = 0;
  };

  struct Pending : Operation {
    // Calls `copy(run, offset)` for each run of the next `bytes` of the memory.
    template <class Copy>
    void walk(std::size_t bytes, Copy copy);

    Time ready{};  // for its first request
    std::size_t size = 0;
    std::size_t requested = 0;
    std::size_t unanswered = 0;  // requests
    std::size_t next_run = 0;
    bool is_sent = false;
    Refusal refusal = Refusal::none;
  };

  // The operations on one peer, which answers in order.
  struct Queue {
    std::list<Pending> sent;
    std::list<Pending> waiting;  // for room in the window; the first may be partly sent
    std::uint64_t in_flight = 0;
    Time last_start{};
  };

  void send(int peer, const Note& note, Ref body, std::size_t bytes, Time start);
  void feed(int peer, Queue& queue, Time now);
  void request_piece(Queue& queue, Pending& pending, std::size_t bytes, Time now);
  Refusal check(const Note& request) const;
  void answer(const Packet& packet, Note note, Time now);
  void take_answer(const Packet& packet, const Note& note, Time now);
  void retire(int peer, Queue& queue);
  std::uint64_t window(int peer) const;
  static std::string describe(Refusal refusal, int peer);

  const Network& network_;
  Engine& engine_;
  Totals& totals_;
  int rank_;
  const Port& port_;
  Jitter& jitter_;
  Time latency_;  // from an adapter to the links

  std::unordered_map<std::uint64_t, Exposure> exposed_;
  std::uint64_t last_key_ = 0;
  Time next_answer_{};
  bool was_written_ = false;

  std::unordered_map<int, Queue> queues_;
  std::unordered_map<int, Refusal> unreported_;  // of puts that were over before their answers came
  Time next_start_{};
  Time next_broadcast_{};
  std::vector<Outcome> outcomes_;
};

}  // namespace weft::sim
