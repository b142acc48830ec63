#include "tools/mpiexec/roll_call.hpp"

#include <utility>

namespace weft::launch {

void RollCall::hear(int rank, Testimony testimony) {
  if (rank >= std::ssize(ranks_)) ranks_.resize(rank + 1);
  Rank& heard = ranks_[rank];
  has_changed_ = has_changed_ || testimony.is_new || !heard.testimony;
  heard.testimony = std::move(testimony);
  if (!std::exchange(heard.has_answered, true)) ++answers_;
}

void RollCall::forget(int rank) {
  has_changed_ = true;
  if (rank < std::ssize(ranks_) && std::exchange(ranks_[rank], {}).has_answered) --answers_;
}

const Testimony* RollCall::testimony_of(int rank) const {
  if (rank >= std::ssize(ranks_)) return nullptr;
  const std::optional<Testimony>& testimony = ranks_[rank].testimony;
  return testimony ? &*testimony : nullptr;
}

RollCall::Verdict RollCall::judge(int running_ranks, Clock::time_point now) {
  if (answers_ == 0 || answers_ < running_ranks) return Verdict::none_yet;
  answers_ = 0;
  bool do_all_wait = true;
  std::uint64_t packets_out = 0;
  for (Rank& rank : ranks_) {
    rank.has_answered = false;
    if (!rank.testimony) continue;
    do_all_wait = do_all_wait && rank.testimony->state == Testimony::State::waiting;
    packets_out += rank.testimony->packets_out;
  }
  if (std::exchange(has_changed_, false)) {
    quiet_since_ = now;
    return Verdict::call_again;
  }
  if (do_all_wait && packets_out == 0) return Verdict::deadlock;
  return now - quiet_since_ >= patience && !std::exchange(has_suspected_, true) ? Verdict::suspect
                                                                                : Verdict::call_again;
}

}  // namespace weft::launch
