// Gathers what ranks say of where they are, and puts it into words: for a deadlock, a crash or a time-out.
#pragma once

#include <asio/steady_timer.hpp>
#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <string>

#include "bootstrap/deadlock.hpp"
#include "tools/mpiexec/launched_job.hpp"
#include "tools/mpiexec/roll_call.hpp"

namespace weft::launch {

class Diagnosis {
 public:
  struct Handlers {
    std::function<int()> running_ranks;  // with those yet to start
    std::function<void(const std::string&)> say;
    // Ends the job after the delay. The reason is to be asked for once its ranks are gone.
    std::function<void(int status, std::function<std::string()> reason, std::chrono::milliseconds delay)> end_job;
  };

  Diagnosis(asio::io_context& io, const std::deque<LaunchedJob>& jobs, Handlers handlers)
      : jobs_(jobs), handlers_(std::move(handlers)), timer_(io), deadline_(io) {}

  void limit_time(std::chrono::milliseconds limit);

  // Returns whether the message was one for it.
  bool serve(const Rank& rank, const control::Message& message);
  void on_ending(const Rank& rank);

  // Each completes a sentence about the rank's ending, and is empty if the rank has not said.
  std::string crash_place(const Rank& rank) const;
  std::string last_call(const Rank& rank) const;

 private:
  void judge();
  void call_roll();
  std::chrono::milliseconds time_to_answer() const;
  std::vector<StuckJob> stuck_jobs() const;
  std::string where_ranks_were() const;

  const std::deque<LaunchedJob>& jobs_;
  Handlers handlers_;
  RollCall roll_call_;
  asio::steady_timer timer_;
  asio::steady_timer deadline_;
  std::map<const Rank*, control::Message> whereabouts_;
  bool has_deadline_ = false;
  bool is_over_ = false;
};

}  // namespace weft::launch
