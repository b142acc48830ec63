#include "tools/mpiexec/diagnosis.hpp"

#include "bootstrap/rank_table.hpp"
#include "bootstrap/whereabouts.hpp"
#include "platform/places.hpp"
#include "tools/mpiexec/plan.hpp"

namespace weft::launch {
namespace {

using control::Kind;
using std::chrono::milliseconds;

// Ranks that poll answer at once, and must not keep us and themselves busy with it.
constexpr milliseconds time_between_calls{100};

bool is(const control::Message& said, Whereabouts what) { return said.number == static_cast<int>(what); }

std::string at(const std::string& place) { return is_known_place(place) ? text(" at ", place) : ""; }

}  // namespace

void Diagnosis::limit_time(milliseconds limit) {
  has_deadline_ = true;
  deadline_.expires_after(limit);
  deadline_.async_wait([this](std::error_code) {
    if (std::exchange(is_over_, true)) return;
    const auto reason = [this] { return "the job ran past its --timeout and was ended" + where_ranks_were(); };
    handlers_.end_job(status::timed_out, reason, time_to_answer());
  });
}

bool Diagnosis::serve(const Rank& rank, const control::Message& message) {
  if (message.kind == Kind::whereabouts) {
    whereabouts_[&rank] = message;
  } else if (message.kind == Kind::time_left) {
    const auto left = std::chrono::ceil<milliseconds>(deadline_.expiry() - RollCall::Clock::now());
    const std::string answer = has_deadline_ ? text(std::max(left, milliseconds(0)).count()) : "";
    rank.channel->send({.kind = Kind::answer, .value = answer});
  } else if (message.kind == Kind::testimony) {
    Testimony testimony = decode_testimony(message.value);
    const bool is_doomed = testimony.state == Testimony::State::doomed;
    roll_call_.hear(rank.serial, std::move(testimony));
    if (is_doomed && !std::exchange(is_over_, true)) {
      // The others follow, and each then ends by itself.
      handlers_.end_job(status::failed, [this] { return explain_deadlock(stuck_jobs()); }, 20 * time_to_answer());
    }
    judge();
  } else {
    return false;
  }
  return true;
}

void Diagnosis::on_ending(const Rank& rank) {
  if (is_over_) return;
  roll_call_.forget(rank.serial);
  judge();
}

void Diagnosis::judge() {
  if (is_over_) return;
  switch (roll_call_.judge(handlers_.running_ranks(), RollCall::Clock::now())) {
    case RollCall::Verdict::none_yet: return;
    case RollCall::Verdict::deadlock:
      is_over_ = true;
      return handlers_.end_job(status::failed, [this] { return explain_deadlock(stuck_jobs()); }, {});
    case RollCall::Verdict::suspect:
      handlers_.say(explain_suspicion(stuck_jobs(), static_cast<int>(RollCall::patience.count())));
      [[fallthrough]];
    case RollCall::Verdict::call_again:
      timer_.expires_after(time_between_calls);
      timer_.async_wait([this](std::error_code error) {
        if (!error) call_roll();
      });
  }
}

// Only those who have answered are called, so that no call is ever left over for a later round.
void Diagnosis::call_roll() {
  for (const LaunchedJob& job : jobs_) {
    for (const Rank* rank : job.ranks) {
      if (roll_call_.is_to_be_called(rank->serial)) rank->channel->send({.kind = Kind::roll_call});
    }
  }
}

milliseconds Diagnosis::time_to_answer() const { return milliseconds(300 + jobs_.front().ranks.size() / 10); }

std::vector<StuckJob> Diagnosis::stuck_jobs() const {
  std::vector<StuckJob> stuck;
  for (const LaunchedJob& job : jobs_) {
    StuckJob entry{.id = 0, .name = job.prefix(), .ranks = {}};
    bool has_testified = false;
    for (const Rank* rank : job.ranks) {
      if (entry.ranks.emplace_back(roll_call_.testimony_of(rank->serial)) == nullptr) continue;
      entry.id = entry.ranks.back()->job;
      has_testified = true;
    }
    if (has_testified) stuck.push_back(std::move(entry));
  }
  return stuck;
}

std::string Diagnosis::where_ranks_were() const {
  if (whereabouts_.empty()) return "";
  RankTable table;
  for (const LaunchedJob& job : jobs_) {
    for (const Rank* rank : job.ranks) {
      const auto found = whereabouts_.find(rank);
      std::string state = rank->stage == Stage::started     ? "had not called MPI_Init"
                          : rank->stage == Stage::finalized ? "had called MPI_Finalize"
                                                            : "did not say";
      if (found != whereabouts_.end()) {
        const control::Message& said = found->second;
        if (is(said, Whereabouts::running)) state = (said.key.empty() ? "computing" : said.key) + at(said.value);
        if (is(said, Whereabouts::in_or_after_call)) state = text("in or after ", said.key, at(said.value));
      }
      table.add(job.prefix(), static_cast<int>(job.ranks.size()), rank->number, Phrase().add(state));
    }
  }
  return table.lines();
}

std::string Diagnosis::crash_place(const Rank& rank) const {
  const auto found = whereabouts_.find(&rank);
  if (found == whereabouts_.end() || !is(found->second, Whereabouts::crashed)) return "";
  return text(found->second.key.empty() ? "" : " in ", found->second.key, at(found->second.value));
}

std::string Diagnosis::last_call(const Rank& rank) const {
  const auto found = whereabouts_.find(&rank);
  if (found == whereabouts_.end() || !is(found->second, Whereabouts::after_call)) return crash_place(rank);
  return text("; its last MPI call was ", found->second.key, at(found->second.value));
}

}  // namespace weft::launch
