// What the ranks of a run have recorded, as plain data. The page and the trace are made from this alone, so they need
// not know where a rank ran.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bootstrap/journal.hpp"

namespace weft::recording {

using journal::Time;

// A function and the source line that calls it.
struct Site {
  std::string call;
  std::string place;  // "ring.c:14", or the calling function
  std::string file;   // in full, if known
  std::string function;
};

struct Contact : journal::Contact {
  journal::Kind kind;
  journal::Purpose purpose;
};

struct Rank {
  // When it was last seen to do anything but wait.
  Time last_active() const { return open_calls.empty() ? end : latest; }

  bool has_started = false;
  bool has_finished = false;  // with MPI
  Time begin = 0;
  Time latest = 0;
  Time end = 0;
  Time inside = 0;
  Time waited = 0;
  std::optional<Time> sketched_from;
  std::vector<journal::Span> spans;  // in order, as are the next two
  std::vector<Contact> contacts;
  std::vector<journal::OpenCall> open_calls;  // that never returned
  std::vector<journal::Tally> tallies;        // one for each site
};

struct Traffic {
  int from;  // a group of ranks, as is the next
  int to;
  journal::Purpose purpose;
  std::int64_t messages;
  std::int64_t bytes;
};

// Times count from the start of MPI on the first rank.
struct Recording {
  // When the first rank ran out of room for events.
  std::optional<Time> sketched_from() const;

  Time duration = 0;
  std::vector<Site> sites;
  std::vector<Rank> ranks;
  int ranks_per_group = 1;
  std::vector<Traffic> traffic;
};

// Reads the journal of ranks that have ended, however they left it. `endings` has the real time at which each did, and
// is empty for a simulated run.
Recording collect(const journal::Journal& journal, std::span<const Time> endings);

}  // namespace weft::recording
