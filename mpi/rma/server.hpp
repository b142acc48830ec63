// Takes the one-sided packets of all of a rank's windows: does what origins ask, and passes answers to those who wait.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "mpi/rma/window.hpp"
#include "mpi/rma/wire.hpp"

namespace weft::rma {

// Work that the device had no room for, or that came up in the middle of a poll.
class Stalled {
 public:
  // Returns false to be called again after the next poll.
  virtual bool resume() = 0;

 protected:
  ~Stalled() = default;
};

class Server final : private Service {
 public:
  explicit Server(Process& process) : process_(process) {}

  void add(Window& window);
  void remove(const Window& window);
  void stall(Stalled& work) { stalled_.push_back(&work); }

  // Any thread may read this one.
  std::uint64_t polls() const { return polls_.load(std::memory_order_relaxed); }
  std::uint64_t served() const { return served_; }

 private:
  struct Incoming {
    Window& window;
    Link& link;
    int rank;
    Command command;
  };
  struct Outgoing {
    Header header;
    std::vector<std::byte> body;
  };

  void serve(Link& link, const Header& header, const std::byte* body) override;
  bool follow_poll() override;

  Window* find(std::uint64_t id);
  void dispatch(Link& link, const Header& header, const std::byte* body);
  Piece read_piece(const Header& header, const std::byte* body);
  void on_access(const Incoming& in, const Header& header, const std::byte* body);
  bool try_hold_short_offer(shm::PairLink* link, const Header& header, const std::byte* body);
  void take_short_offers();
  template <class Perform>
  void take_offer(const Incoming& in, std::size_t result_bytes, Perform perform);
  void grant_locks(Window& window);
  static void on_answer(const Incoming& in, const std::byte* body, std::size_t bytes);

  template <class Fill>
  void answer(Link& link, const Header& header, Fill fill);
  void answer(const Incoming& in, Say say);

  Process& process_;
  std::unordered_map<std::uint64_t, Window*> windows_;
  std::size_t max_packet_ = 0;
  Window* recent_ = nullptr;
  // Waits for the end of the poll, by when the answer can go in the cache line that the offer came in.
  struct {
    shm::PairLink* link = nullptr;
    Header header;
    std::array<std::byte, cache_line> body;
  } short_offer_;
  std::vector<Segment> segments_;
  std::vector<std::pair<Link*, std::deque<Outgoing>>> held_;  // answers that wait for room on their link
  std::deque<Stalled*> stalled_;
  std::atomic<std::uint64_t> polls_ = 0;
  std::uint64_t served_ = 0;
};

}  // namespace weft::rma
