// Each rank is a thread of one process, each span a complete event, and each message a flow.
#include "platform/text.hpp"
#include "tools/report/json.hpp"
#include "tools/report/run.hpp"

namespace weft::recording {
namespace {

using journal::Span;

// Perfetto counts in these.
constexpr Time nanosecond = 1000;
constexpr int process = 1;

// Perfetto takes thread 0 for an idle core, and thread 1 here for the process itself.
int thread_of(int rank) { return rank + 2; }

double microseconds(Time time) {
  const Time nanoseconds = time / nanosecond;
  return static_cast<double>(nanoseconds) / 1000;
}

Json moment(const char* name, Json event) {
  event.update({{"ph", "X"}, {"name", name}, {"cat", "message"}, {"pid", process}, {"dur", 0}});
  return event;
}

class Trace {
 public:
  Trace(const Run& run, const Write& write) : run_(run), write_(write) {}

  void write() {
    const Circumstances& circumstances = run_.circumstances;
    const Json about{{"command", circumstances.command},
                     {"setting", circumstances.setting},
                     {"status", circumstances.status},
                     {"mpiexec", circumstances.words},
                     {"notes", circumstances.notes}};
    write_(R"({"traceEvents":[)");
    write_(text_of({{"ph", "M"}, {"pid", process}, {"name", "process_name"}, {"args", {{"name", about["command"]}}}}));
    for (int rank = 0; rank < std::ssize(run_.recording.ranks); ++rank) add_rank(rank);
    for (std::size_t index = 0; index < run_.messages.size(); ++index) add_message(run_.messages[index], index + 1);
    write_(text("],\n", R"("displayTimeUnit":"ns","otherData":)", text_of(about), "}\n"));
  }

 private:
  void add(const Json& event) { write_(",\n" + text_of(event)); }

  void describe_thread(int rank, const char* what, const Json& arguments) {
    add({{"ph", "M"}, {"pid", process}, {"tid", thread_of(rank)}, {"name", what}, {"args", arguments}});
  }

  // Changing an event's numbers is several times as fast as making a new one.
  void add_rank(int number) {
    describe_thread(number, "thread_name", {{"name", text("rank ", number)}});
    describe_thread(number, "thread_sort_index", {{"sort_index", number}});
    const Rank& rank = run_.recording.ranks[number];
    Json event{{"ph", "X"}, {"cat", "call"}, {"pid", process}, {"tid", thread_of(number)}};
    for (const Span& span : rank.spans) {
      const Site& site = run_.recording.sites[span.site];
      const bool is_sketch = span.calls > 1 && rank.sketched_from && span.begin >= *rank.sketched_from;
      event["name"] = is_sketch ? "Several calls" : site.call;
      event["ts"] = microseconds(span.begin);
      event["dur"] = microseconds(span.end - span.begin / nanosecond * nanosecond);
      Json& arguments = event["args"];
      arguments["at"] = site.place;
      arguments["calls"] = static_cast<std::int64_t>(span.calls);
      arguments["communicating_us"] = microseconds(span.inside - span.waited);
      arguments["waiting_us"] = microseconds(span.waited);
      if (&span == &rank.spans.back() && !rank.open_calls.empty()) arguments["never_returned"] = true;
      add(event);
    }
  }

  // Perfetto points a flow at whichever of its two slices began later. A receive may well begin before its send, so
  // each end is a slice of its own, of no length.
  void add_message(const Message& message, std::size_t id) {
    const Contact& send = *message.send;
    const auto add_end = [&](Json& event, int rank, const char* way, int peer, Time time) {
      event["tid"] = thread_of(rank);
      event["ts"] = microseconds(time);
      Json& arguments = event["args"];
      arguments[way] = peer;
      arguments["bytes"] = send.bytes;
      arguments["tag"] = send.purpose == journal::Purpose::collective ? Json("collective") : Json(send.tag);
      add(event);
    };
    if (message.match == nullptr) return add_end(unmatched_, message.from, "to", message.to, send.time);
    sent_["bind_id"] = matched_["bind_id"] = id;
    add_end(sent_, message.from, "to", message.to, send.time);
    add_end(matched_, message.to, "from", message.from, message.arrival());
  }

  const Run& run_;
  const Write& write_;
  Json sent_ = moment("sent", {{"flow_out", true}});
  Json matched_ = moment("matched", {{"flow_in", true}});
  Json unmatched_ = moment("sent", Json::object());
};

}  // namespace

void write_trace(const Run& run, const Write& write) { Trace(run, write).write(); }

}  // namespace weft::recording
