#include "tools/report/recording.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "platform/places.hpp"

namespace weft::recording {
namespace {

using journal::Kind;
using journal::Span;

// A rank may have been killed in the middle of a write, or have run wild, so nothing in a journal is trusted to be in
// range. This leaves room for sums.
constexpr Time latest_time = std::numeric_limits<Time>::max() / 2;

template <std::size_t Size>
std::string text_in(const std::array<char, Size>& letters) {
  return {letters.begin(), std::ranges::find(letters, '\0')};
}

class Collector {
 public:
  explicit Collector(const journal::Journal& journal) : journal_(journal) {
    for (const journal::Rank& rank : journal.ranks()) {
      if (rank.has_started) origin_ = std::clamp<Time>(rank.begin, 0, origin_);
    }
  }

  Recording collect(std::span<const Time> endings) {
    read_sites();
    for (const journal::Rank& rank : journal_.ranks()) recording_.ranks.push_back(read_rank(rank));
    read_events();
    read_tallies();
    read_traffic();
    for (int number = 0; Rank & rank : recording_.ranks) {
      const std::span<const Span> sketch = journal_.sketch(number);
      const std::size_t used = std::min<std::size_t>(journal_.ranks()[number].sketch_spans, sketch.size());
      for (const Span& span : sketch.first(used)) add_span(rank, span);
      rank.end = rank.latest;
      if (rank.has_started && !rank.has_finished && !endings.empty()) rank.end = time_of(endings[number], rank.latest);
      recording_.duration = std::max(recording_.duration, rank.end);
      ++number;
    }
    for (Rank& rank : recording_.ranks) {
      if (!rank.open_calls.empty()) wait_until(rank, endings.empty() ? recording_.duration : rank.end);
    }
    return std::move(recording_);
  }

 private:
  Time time_of(Time recorded, Time earliest = 0) const {
    return std::max(earliest, std::clamp(recorded, origin_, latest_time) - origin_);
  }
  std::uint32_t site_of(std::uint64_t recorded) const { return recorded < sites_.size() ? sites_[recorded] : 0; }
  bool is_rank(int number) const { return number >= 0 && number < std::ssize(recording_.ranks); }

  // A compiler can make several calls of one line.
  void read_sites() {
    std::vector<std::string> places;
    for (const journal::Site& site : journal_.sites().subspan(1)) {
      if (site.hash == 0) break;
      places.push_back(text_in(site.place));
    }
    recording_.sites.push_back({"Other calls", "", "", ""});
    sites_.push_back(0);
    std::map<std::tuple<std::string, std::string, std::string>, std::uint32_t> known;
    for (const SourceLine& line : source_lines(places)) {
      const Site site{text_in(journal_.sites()[sites_.size()].call), line.label(), line.file, line.function};
      const auto [entry, is_new] = known.try_emplace({site.call, site.place, site.file}, recording_.sites.size());
      if (is_new) recording_.sites.push_back(site);
      sites_.push_back(entry->second);
    }
  }

  Rank read_rank(const journal::Rank& recorded) const {
    Rank rank;
    if (!recorded.has_started) return rank;
    rank.has_started = true;
    rank.has_finished = !recorded.is_running;
    rank.begin = time_of(recorded.begin);
    rank.latest = time_of(recorded.latest, rank.begin);
    rank.inside = std::clamp<Time>(recorded.inside, 0, rank.latest - rank.begin);
    rank.waited = std::clamp<Time>(recorded.waited, 0, rank.inside);
    if (recorded.is_sketched) rank.sketched_from = time_of(recorded.sketched_from);
    for (std::size_t index = 0; index < std::min<std::size_t>(recorded.open_calls, recorded.open.size()); ++index) {
      rank.open_calls.push_back({time_of(recorded.open[index].begin), site_of(recorded.open[index].site)});
    }
    return rank;
  }

  void add_span(Rank& rank, Span span) const {
    span.begin = time_of(span.begin, rank.spans.empty() ? rank.begin : rank.spans.back().end);
    span.end = time_of(span.end, span.begin);
    if (span.end > rank.latest) return;
    span.inside = std::clamp<Time>(span.inside, 0, span.end - span.begin);
    span.waited = std::clamp<Time>(span.waited, 0, span.inside);
    span.lead = std::clamp(static_cast<int>(span.lead), 0, Span::whole_lead);
    span.site = site_of(span.site);
    rank.spans.push_back(span);
  }

  void read_events() {
    for (const journal::Event& event : journal_.events()) {
      const Kind kind = event.kind.load(std::memory_order_acquire);
      if (kind == Kind::none || !is_rank(event.rank)) continue;
      Rank& rank = recording_.ranks[event.rank];
      if (kind == Kind::span) {
        add_span(rank, event.span);
      } else if (is_rank(event.contact.peer)) {
        Contact contact{event.contact, kind, event.purpose};
        contact.time = time_of(contact.time, rank.contacts.empty() ? rank.begin : rank.contacts.back().time);
        rank.contacts.push_back(contact);
      }
    }
  }

  static journal::Cost& cost_of(Rank& rank, std::uint32_t site) {
    const auto found = std::ranges::find(rank.tallies, site, &journal::Tally::site);
    return found != rank.tallies.end() ? found->cost : rank.tallies.emplace_back(journal::Tally{0, site, {}}).cost;
  }

  void read_tallies() {
    for (const journal::Tally& tally : journal_.tallies()) {
      if (!is_rank(tally.rank) || tally.site == 0) continue;
      journal::Cost& cost = cost_of(recording_.ranks[tally.rank], site_of(tally.site));
      cost.calls += tally.cost.calls;
      cost.inside += tally.cost.inside;
      cost.waited += tally.cost.waited;
      cost.bytes += tally.cost.bytes;
    }
    for (Rank& rank : recording_.ranks) {
      journal::Cost rest{.inside = rank.inside, .waited = rank.waited};
      for (const journal::Tally& tally : rank.tallies) {
        rest.inside -= tally.cost.inside;
        rest.waited -= tally.cost.waited;
      }
      if (rest.inside > 0) cost_of(rank, 0) = rest;
    }
  }

  void read_traffic() {
    recording_.ranks_per_group = journal_.ranks_per_group();
    for (int from = 0; from < journal_.groups(); ++from) {
      for (int to = 0; to < journal_.groups(); ++to) {
        for (std::size_t index = 0; index < journal::purposes; ++index) {
          const auto purpose = static_cast<journal::Purpose>(index);
          const journal::Traffic& traffic = journal_.traffic(from, to, purpose);
          if (traffic.messages > 0) recording_.traffic.push_back({from, to, purpose, traffic.messages, traffic.bytes});
        }
      }
    }
  }

  // A call that never returned counts as waiting.
  static void wait_until(Rank& rank, Time end) {
    const journal::OpenCall& call = rank.open_calls.back();
    const Time time = end - rank.latest;
    const int calls = call.begin == rank.latest ? 1 : 0;
    rank.spans.push_back({rank.latest, end, time, time, calls, 0, call.site});
    rank.end = end;
    rank.inside += time;
    rank.waited += time;
    journal::Cost& cost = cost_of(rank, call.site);
    cost.calls += calls;
    cost.inside += time;
    cost.waited += time;
  }

  const journal::Journal& journal_;
  Time origin_ = latest_time;
  std::vector<std::uint32_t> sites_;  // ours, for each of the journal's
  Recording recording_;
};

}  // namespace

std::optional<Time> Recording::sketched_from() const {
  std::optional<Time> first;
  for (const Rank& rank : ranks) {
    if (rank.sketched_from && (!first || rank.sketched_from < first)) first = rank.sketched_from;
  }
  return first;
}

Recording collect(const journal::Journal& journal, std::span<const Time> endings) {
  return Collector(journal).collect(endings);
}

}  // namespace weft::recording
