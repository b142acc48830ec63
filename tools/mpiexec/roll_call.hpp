// Decides from the ranks' testimonies whether they are deadlocked.
//
// A rank testifies when it has been idle for a while, and then not again until it is called and has looked for work
// once more. If all say twice running that nothing has happened, they were all idle at one moment, and whatever had
// been sent by then would have been seen, or shows in the count of packets.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "bootstrap/testimony.hpp"

namespace weft::launch {

class RollCall {
 public:
  using Clock = std::chrono::steady_clock;

  enum class Verdict {
    none_yet,
    call_again,
    suspect,  // and call again
    deadlock,
  };

  static constexpr std::chrono::seconds patience{10};

  // Ranks are numbered through all jobs.
  void hear(int rank, Testimony testimony);
  void forget(int rank);
  const Testimony* testimony_of(int rank) const;
  bool is_to_be_called(int rank) const { return testimony_of(rank) != nullptr && !ranks_[rank].has_answered; }

  // Starts the next round if this one is complete.
  Verdict judge(int running_ranks, Clock::time_point now);

 private:
  struct Rank {
    std::optional<Testimony> testimony;
    bool has_answered = false;
  };

  std::vector<Rank> ranks_;
  int answers_ = 0;
  bool has_changed_ = true;
  bool has_suspected_ = false;
  Clock::time_point quiet_since_;
};

}  // namespace weft::launch
