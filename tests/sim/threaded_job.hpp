// Runs a simulated job whose ranks are threads. Each maps the shared memory for itself, as a process would.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "platform/scheduling.hpp"
#include "platform/thread_time.hpp"
#include "sim/endpoint.hpp"
#include "sim/simulation.hpp"

namespace weft::sim {

inline double in_us(Time time) { return to_seconds(time) * 1e6; }

inline void compute_for(std::chrono::nanoseconds processor_time) {
  const auto end = thread_time() + processor_time;
  while (thread_time() < end) continue;
}

struct Arrival {
  int source = 0;
  std::uint64_t tag = 0;
  Time time{};
  bool operator==(const Arrival&) const = default;
};

// Blocking packets over an endpoint, driven as the MPI layer drives it.
class TestRank : private Receiver {
 public:
  TestRank(const SharedSpace& space, int rank)
      : id(rank), endpoint(open_process_host(space, rank, usable_cores()), rank) {}

  bool try_send(int to, std::size_t bytes, std::uint64_t tag = 0) {
    std::byte* body = endpoint.reserve(to, bytes);
    if (body == nullptr) return false;
    std::memset(body, static_cast<std::uint8_t>(tag), bytes);
    endpoint.commit(std::bit_cast<Label>(Contents{.tag = tag, .bytes = bytes}));
    return true;
  }

  void send(int to, std::size_t bytes, std::uint64_t tag = 0) {
    while (!try_send(to, bytes, tag)) make_progress();
  }

  Arrival receive() {
    while (arrivals_.empty()) make_progress();
    const Arrival first = arrivals_.front();
    arrivals_.pop_front();
    return first;
  }

  // The last of `count` packets.
  Arrival receive(int count) {
    while (--count != 0) receive();
    return receive();
  }

  bool poll() { return endpoint.poll(*this); }

  Time now() { return endpoint.now(); }

  void sleep() {
    if (!endpoint.sleep()) throw std::runtime_error("deadlock");
  }

  int id;
  Endpoint endpoint;

 private:
  struct Contents {
    std::uint64_t tag = 0;
    std::uint64_t bytes = 0;
    std::uint64_t spare = 0;
  };

  void make_progress() {
    if (!poll()) sleep();
  }

  void receive(int source, const Label& label, const std::byte* body) override {
    const auto contents = std::bit_cast<Contents>(label);
    const auto fill = static_cast<std::byte>(contents.tag);
    EXPECT_EQ(static_cast<std::uint64_t>(std::count(body, body + contents.bytes, fill)), contents.bytes);
    arrivals_.push_back({source, contents.tag, now()});
  }

  std::deque<Arrival> arrivals_;
};

struct ThreadedJob {
  std::string net;
  int ranks = 2;
  int ranks_per_node = 1;
  std::string compute = "off";
  int absent_rank = -1;  // exits without ever joining

  // Returns the summary.
  std::vector<std::string> run(const std::function<void(TestRank&)>& program) const {
    const SharedSpace space;
    Simulation simulation(net, compute, ranks, ranks_per_node, space);
    std::vector<std::thread> threads;
    threads.reserve(ranks);
    for (int id = 0; id < ranks; ++id) {
      threads.emplace_back([&, id] {
        if (id != absent_rank) {
          TestRank rank(space, id);
          program(rank);
          rank.endpoint.close();
        }
        simulation.rank_exited(id);
      });
    }
    for (std::thread& thread : threads) thread.join();
    return simulation.summary();
  }
};

template <class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace weft::sim
