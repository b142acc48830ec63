// Where the ranks of one host record their run for --report and --trace. It is memory that they share with their
// launcher, so it outlasts a rank that is killed. Its size is fixed at the start, and a page costs nothing until used.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "platform/compiler.hpp"
#include "platform/shared_space.hpp"

namespace weft::journal {

// The launcher sets it for the ranks if there is a journal.
inline constexpr char variable[] = "WEFT_RECORDED";

// Picoseconds: simulated, or real since the journal was made.
using Time = std::int64_t;

// A function and the place that calls it, once for all ranks. Site 0 stands for those that found no room.
struct Site {
  std::atomic<std::uint64_t> hash;
  std::array<char, 56> call;
  std::array<char, 3008> place;  // as place_of() gives it
};

struct Cost {
  std::int64_t calls = 0;
  Time inside = 0;
  Time waited = 0;  // a part of that
  std::int64_t bytes = 0;
};

// What one site has cost one rank.
struct Tally {
  std::int32_t rank;
  std::uint32_t site;
  Cost cost;
};

// A stretch of one rank's time: mostly one call, but it can also sum up several, with the computing between them.
// A rank's spans never overlap. Where its calls do, the time belongs to the one that began last.
struct Span {
  static constexpr int whole_lead = 100;

  // Takes in a later span.
  void extend(const Span& next) {
    end = next.end;
    inside += next.inside;
    waited += next.waited;
    calls += next.calls;
  }

  Time begin;
  Time end;
  Time inside;
  Time waited;
  std::int64_t calls : 42;  // that began in it
  std::int64_t lead : 8;    // how much of its communicating came before its first wait
  std::int64_t site : 14;   // of the first
};

// One end of a message, or of a wait in a collective that meets in shared memory.
struct Contact {
  Time time;
  std::uint64_t context;
  std::int64_t bytes;
  std::int32_t peer;
  std::int32_t tag;
};

enum class Kind : std::uint8_t {
  none,
  span,
  send,
  send_and_await_match,
  match,
  awaited_match,  // it ended a wait
  meeting,        // the rank has come to a collective; it has no peer
  awaited_meeting,
};

enum class Purpose : std::uint8_t { point_to_point, collective, one_sided };
inline constexpr std::size_t purposes = 3;

struct Event {
  std::atomic<Kind> kind;  // written last
  Purpose purpose;
  std::int32_t rank;
  union {
    Span span;
    Contact contact;
  };
};

struct OpenCall {
  Time begin;
  std::uint32_t site;
};

struct alignas(cache_line) Rank {
  bool has_started;
  bool is_running;
  bool is_sketched;  // it found the events used up
  std::uint8_t open_calls;
  std::uint32_t sketch_spans;
  Time begin;
  Time latest;  // all up to here is in spans
  Time sketched_from;
  Time inside;
  Time waited;
  std::array<OpenCall, 4> open;  // those that began last, in that order
};

struct Traffic {
  std::atomic<std::int64_t> messages;
  std::atomic<std::int64_t> bytes;
};

class Journal {
 public:
  // For the launcher, before any rank starts.
  Journal(const SharedSpace& space, int rank_count, std::size_t most_events);
  // For a rank. Empty if its launcher has made none.
  static std::optional<Journal> open(const SharedSpace& space);

  Time real_time() const { return (std::chrono::steady_clock::now() - origin_) / std::chrono::nanoseconds(1) * 1000; }

  // These hand out room, and give nothing once there is none. A rank's later events lie behind its earlier ones.
  std::span<Event> take_events() const;
  Tally* take_tally() const;
  std::uint32_t site_for(std::string_view call, std::string_view place) const;

  std::span<const Event> events() const;
  std::span<const Tally> tallies() const;
  std::span<const Site> sites() const { return sites_; }
  std::span<Rank> ranks() const { return ranks_; }
  // Where a rank goes on in ever coarser spans when the events are used up.
  std::span<Span> sketch(int rank) const;

  // In a large job, this many neighbouring ranks share a row and a column of the traffic matrix.
  int ranks_per_group() const { return ranks_per_group_; }
  int groups() const { return groups_; }
  Traffic& traffic(int from_group, int to_group, Purpose purpose) const {
    return traffic_[(static_cast<std::size_t>(from_group) * groups_ + to_group) * purposes +
                    static_cast<std::size_t>(purpose)];
  }

 private:
  struct Cover;

  explicit Journal(const SharedSpace& space);
  void lay_out(const SharedSpace& space);

  Mapping cover_memory_;
  Mapping memory_;
  Cover* cover_;
  std::chrono::steady_clock::time_point origin_;
  int ranks_per_group_ = 1;
  int groups_ = 0;
  std::span<Rank> ranks_;
  std::span<Site> sites_;
  std::span<Tally> tallies_;
  std::span<Span> sketches_;
  std::span<Traffic> traffic_;
  std::span<Event> events_;
};

}  // namespace weft::journal
