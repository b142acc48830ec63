#include "tools/report/critical_path.hpp"

#include <algorithm>
#include <tuple>

namespace weft::recording {
namespace {

using journal::Kind;
using journal::Span;

// A rank could go on at `time` because of what `rank` did at `since`.
struct Release {
  Time time;
  Time since;
  int rank;
  auto operator<=>(const Release&) const = default;
};
using Releases = std::vector<std::vector<Release>>;

auto first_span_reaching(const Rank& rank, Time time) {
  return std::ranges::lower_bound(rank.spans, time, {}, &Span::end);
}

// A program that probes does its waiting there, and then finds the message at once.
std::optional<Time> end_of_probing(const Recording& recording, const Message& message) {
  const Rank& receiver = recording.ranks[message.to];
  auto span = std::ranges::upper_bound(receiver.spans, message.match->time, {}, &Span::begin);
  // The receive, perhaps MPI_Get_count, the probe that succeeded, and those before it.
  for (int looks = 4; looks > 0 && span != receiver.spans.begin(); --looks) {
    --span;
    if (span->end < message.send->time) break;
    const std::string& call = recording.sites[span->site].call;
    if (span->waited > 0 && (call.ends_with("probe") || call.ends_with("Probe"))) return span->end;
  }
  return std::nullopt;
}

void add_message(Releases& releases, const Recording& recording, const Message& message) {
  const Time sent = message.send->time;
  const Time matched = message.arrival();
  if (message.match->kind == Kind::awaited_match) return releases[message.to].push_back({matched, sent, message.from});
  if (const std::optional<Time> found = end_of_probing(recording, message)) {
    return releases[message.to].push_back({*found, sent, message.from});
  }
  if (message.send->kind != Kind::send_and_await_match) return;
  const Rank& sender = recording.ranks[message.from];
  const auto span = first_span_reaching(sender, matched);
  if (span != sender.spans.end() && span->begin < matched && span->waited > 0) {
    releases[message.from].push_back({matched, matched, message.to});
  }
}

void add_meetings(Releases& releases, const Recording& recording) {
  // A tag comes round again, so there may be several.
  using Arrival = std::tuple<std::uint64_t, int, Time>;
  std::vector<std::vector<Arrival>> arrivals;
  for (const Rank& rank : recording.ranks) {
    std::vector<Arrival>& own = arrivals.emplace_back();
    for (const Contact& contact : rank.contacts) {
      if (contact.kind == Kind::meeting) own.emplace_back(contact.context, contact.tag, contact.time);
    }
    std::ranges::sort(own);
  }
  for (std::size_t rank = 0; rank < recording.ranks.size(); ++rank) {
    for (const Contact& wait : recording.ranks[rank].contacts) {
      if (wait.kind != Kind::awaited_meeting) continue;
      const auto after = std::ranges::upper_bound(arrivals[wait.peer], Arrival(wait.context, wait.tag, wait.time));
      if (after == arrivals[wait.peer].begin()) continue;
      const auto [context, tag, time] = *(after - 1);
      if (context == wait.context && tag == wait.tag) releases[rank].push_back({wait.time, time, wait.peer});
    }
  }
}

CriticalPath::Step last_step(const Recording& recording) {
  const std::optional<Time> limit = recording.sketched_from();
  const auto rank = limit ? std::ranges::find(recording.ranks, limit, &Rank::sketched_from)
                          : std::ranges::max_element(recording.ranks, {}, &Rank::last_active);
  return {static_cast<int>(rank - recording.ranks.begin()), rank->begin, limit.value_or(rank->last_active())};
}

// Each release is used once at most, so this ends even where times are equal.
std::vector<CriticalPath::Step> walk_back(const Recording& recording, Releases& releases) {
  std::vector steps{last_step(recording)};
  for (;;) {
    CriticalPath::Step& step = steps.back();
    std::vector<Release>& own = releases[step.rank];
    while (!own.empty() && own.back().time > step.end) own.pop_back();
    if (own.empty()) break;
    const Release release = own.back();
    own.pop_back();
    step.begin = release.time;
    steps.push_back({release.rank, std::min(recording.ranks[release.rank].begin, release.since), release.since});
  }
  std::ranges::reverse(steps);
  return steps;
}

void share_out(CriticalPath& path, const Rank& rank, const CriticalPath::Step& step, Time in_flight) {
  auto span = first_span_reaching(rank, step.begin);
  path.shares[span != rank.spans.end() ? span->site : 0].in_flight += in_flight;
  Time reached = step.begin;
  for (; span != rank.spans.end() && reached < step.end; ++span) {
    const Time begin = std::clamp(span->begin, reached, step.end);
    const Time end = std::min(span->end, step.end);
    path.shares[span->site].computing += begin - reached;
    path.shares[span->site].inside += end - begin;
    reached = end;
  }
  path.last_computing += step.end - reached;
}

}  // namespace

CriticalPath find_critical_path(const Recording& recording, std::span<const Message> messages) {
  Releases releases(recording.ranks.size());
  for (const Message& message : messages) {
    if (message.match != nullptr) add_message(releases, recording, message);
  }
  add_meetings(releases, recording);
  for (std::vector<Release>& own : releases) std::ranges::sort(own);

  CriticalPath path{walk_back(recording, releases), std::vector<CriticalPath::Share>(recording.sites.size())};
  Time reached = path.steps.front().begin;
  for (const CriticalPath::Step& step : path.steps) {
    share_out(path, recording.ranks[step.rank], step, step.begin - reached);
    reached = step.end;
  }
  return path;
}

}  // namespace weft::recording
