// Writes a run into the page in page/, whose data.js reads it.
#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "platform/text.hpp"
#include "tools/report/critical_path.hpp"
#include "tools/report/json.hpp"
#include "tools/report/run.hpp"

namespace weft::recording {
namespace {

constexpr unsigned char page_bytes[] = {
#include "page.inc"
};
constexpr std::string_view data_mark = "<!-- data -->";

// A list in JSON. Through the library's trees, these would take most of the time that a page does.
class Numbers {
 public:
  void add(std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) {
      char digits[24] = ",";
      text_.append(text_.empty() ? digits + 1 : digits, std::to_chars(digits + 1, std::end(digits), number).ptr);
    }
  }
  std::string json() const { return text('[', text_, ']'); }

 private:
  std::string text_;
};

// The long lists hold differences between whole ticks, which are short to write.
class Page {
 public:
  explicit Page(const Run& run) : run_(run), recording_(run.recording) {}

  Json head() const {
    const Circumstances& circumstances = run_.circumstances;
    const std::optional<Time> sketched_from = recording_.sketched_from();
    return {{"command", circumstances.command},
            {"setting", circumstances.setting},
            {"status", circumstances.status},
            {"words", circumstances.words},
            {"notes", circumstances.notes},
            {"tick", seconds(tick_)},
            {"duration", seconds(recording_.duration)},
            {"sketchedFrom", sketched_from ? Json(seconds(*sketched_from)) : Json()},
            {"sites", sites()},
            {"traffic", traffic()},
            {"path", path()},
            {"links", links()}};
  }

  std::string rank(int number) const {
    const Rank& rank = recording_.ranks[number];
    Json open = Json::array();
    for (const journal::OpenCall& call : rank.open_calls) {
      open.push_back({{"site", call.site}, {"begin", seconds(call.begin)}});
    }
    const Json rest{{"started", rank.has_started},
                    {"finished", rank.has_finished},
                    {"begin", seconds(rank.begin)},
                    {"end", seconds(rank.end)},
                    {"computing", seconds(rank.end - rank.begin - rank.inside)},
                    {"communicating", seconds(rank.inside - rank.waited)},
                    {"waiting", seconds(rank.waited)},
                    {"open", open}};
    return text(R"({"spans":)", spans(rank), R"(,"sends":)", sends(number), ',', text_of(rest).substr(1));
  }

 private:
  static double seconds(Time time) { return sim::to_seconds(sim::Time(time)); }
  std::int64_t ticks(Time time) const { return (time + tick_ / 2) / tick_; }

  static void add(Json& list, std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) list.push_back(number);
  }

  std::string spans(const Rank& rank) const {
    Numbers list;
    std::int64_t reached = 0;
    for (const journal::Span& span : rank.spans) {
      const std::int64_t begin = ticks(span.begin);
      const std::int64_t gap = begin - std::exchange(reached, ticks(span.end));
      const std::int64_t length = reached - begin;
      const std::int64_t outside = std::min(ticks(span.end - span.begin - span.inside), length);
      const std::int64_t waited = std::min(ticks(span.waited), length - outside);
      list.add({gap, length, outside, waited, span.lead, span.calls, span.site});
    }
    return list.json();
  }

  std::string sends(int rank) const {
    Numbers list;
    std::int64_t reached = 0;
    for (const Message& message : std::ranges::equal_range(run_.messages, rank, {}, &Message::from)) {
      const Contact& send = *message.send;
      const std::int64_t sent = ticks(send.time);
      const std::int64_t flight = message.match != nullptr ? ticks(message.arrival()) - sent : -1;
      const int tag = send.purpose == journal::Purpose::collective ? -1 : send.tag;
      list.add({sent - std::exchange(reached, sent), flight, message.to - rank, send.bytes, tag});
    }
    return list.json();
  }

  Json sites() const {
    // Many ranks' times together would overflow a Time.
    struct Sum {
      std::int64_t calls = 0;
      std::int64_t bytes = 0;
      double inside = 0;
      double waited = 0;
      Time most = -1;
      int most_at = 0;
      int ranks = 0;
    };
    std::vector<Sum> sums(recording_.sites.size());
    for (int rank = 0; rank < std::ssize(recording_.ranks); ++rank) {
      for (const journal::Tally& tally : recording_.ranks[rank].tallies) {
        Sum& sum = sums[tally.site];
        sum.calls += tally.cost.calls;
        sum.bytes += tally.cost.bytes;
        sum.inside += seconds(tally.cost.inside);
        sum.waited += seconds(tally.cost.waited);
        if (tally.cost.inside > sum.most) std::tie(sum.most, sum.most_at) = std::pair(tally.cost.inside, rank);
        ++sum.ranks;
      }
    }
    Json list = Json::array();
    for (const Site& site : recording_.sites) {
      const Sum& sum = sums[list.size()];
      list.push_back({{"call", site.call},
                      {"place", site.place},
                      {"file", site.file},
                      {"function", site.function},
                      {"calls", sum.calls},
                      {"bytes", sum.bytes},
                      {"inside", sum.inside},
                      {"waited", sum.waited},
                      {"most", seconds(sum.most)},
                      {"mostAt", sum.most_at},
                      {"ranks", sum.ranks}});
    }
    return list;
  }

  Json traffic() const {
    Json cells = Json::array();
    for (const Traffic& cell : recording_.traffic) {
      add(cells, {cell.from, cell.to, static_cast<int>(cell.purpose), cell.messages, cell.bytes});
    }
    return {{"ranksPerGroup", recording_.ranks_per_group}, {"cells", std::move(cells)}};
  }

  Json path() const {
    const CriticalPath path = find_critical_path(recording_, run_.messages);
    Json steps = Json::array();
    std::int64_t reached = 0;
    for (const CriticalPath::Step& step : path.steps) {
      const std::int64_t begin = ticks(step.begin);
      add(steps, {step.rank, begin - std::exchange(reached, ticks(step.end)), ticks(step.end) - begin});
    }
    Json shares = Json::array();
    for (const CriticalPath::Share& share : path.shares) {
      shares.push_back({{"computing", seconds(share.computing)},
                        {"inside", seconds(share.inside)},
                        {"inFlight", seconds(share.in_flight)}});
    }
    return {{"steps", std::move(steps)}, {"shares", shares}, {"lastComputing", seconds(path.last_computing)}};
  }

  Json links() const {
    if (!run_.circumstances.links) return nullptr;
    Json names = Json::array();
    Json busy = Json::array();
    for (const sim::LinkLoad& load : *run_.circumstances.links) {
      if (!load.link.empty()) names.push_back(load.link);
      busy.push_back(ticks(load.busy.count()));
    }
    return {{"names", names}, {"busy", std::move(busy)}};
  }

  const Run& run_;
  const Recording& recording_;
  const Time tick_ = recording_.duration < 100'000'000 ? 1 : 1000;
};

// With no '<' in it, nothing that a program has named can end the element.
std::string inert_text_of(const Json& value) {
  std::string inert;
  for (const char letter : text_of(value)) letter == '<' ? inert += "\\u003c" : inert += letter;
  return inert;
}

}  // namespace

void write_page(const Run& run, const Write& write) {
  const std::string_view frame(reinterpret_cast<const char*>(page_bytes), sizeof page_bytes);
  const std::size_t mark = frame.find(data_mark);
  const Page page(run);
  write(frame.substr(0, mark));
  write(inert_text_of(page.head()));
  // A line for each rank, so that only one at a time takes memory.
  for (int rank = 0; rank < std::ssize(run.recording.ranks); ++rank) write('\n' + page.rank(rank));
  write(frame.substr(mark + data_mark.size()));
}

}  // namespace weft::recording
