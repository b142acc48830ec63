#include "mpi/check/leftovers.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "mpi/check/agreement.hpp"
#include "mpi/check/window_log.hpp"

namespace weft::check {
namespace {

struct Wording {
  Finding kind;
  const char* headline;
  const char* fix;
};

constexpr std::array wordings{
    Wording{Finding::request, "a request was started and never completed",
            "Keep every request in a variable of its own, and pass each to MPI_Wait or MPI_Waitall."},
    Wording{Finding::message, "a message was sent and never received",
            "Receive it before MPI_Finalize, with that source, tag and communicator, or do not send it."},
    Wording{Finding::access, "a one-sided access was never completed",
            "End its epoch with MPI_Win_fence, MPI_Win_complete or MPI_Win_unlock."},
    Wording{Finding::overlapping_blocks, "this may be a mistake: the receive blocks of a call overlap",
            "Unless their data is of no account, see to the displacements, which MPI_Alltoallw takes in bytes."},
    Wording{Finding::shared_room, "this may be a mistake: receives from one line overwrote each other's data",
            "Unless their data is of no account, give each receive in flight its own buffer."},
    Wording{Finding::handle, "these handles were never freed",
            "That is legal, but one that is made in a loop uses more and more memory."},
};

// Those from one place in the program are counted, and the lowest rank's speaks for them.
class Leftovers {
 public:
  void add(Finding kind, const Side& side, std::uint64_t count = 1) {
    Entry& entry = entries_.try_emplace({kind, side.place, side.call}, Entry{side, 0}).first->second;
    if (side.rank < entry.side.rank) entry.side = side;
    entry.count += count;
  }

  void add(std::string_view note) {
    while (!note.empty()) {
      const auto kind = static_cast<Finding>(take_number(note));
      const Side side = take_side(note);
      add(kind, side, take_number(note));
    }
  }

  // As many as fit, the mistakes first.
  std::string note() const {
    std::string note;
    for (const auto& [key, entry] : entries_) {
      std::string one;
      put_number(one, static_cast<std::uint64_t>(std::get<Finding>(key)));
      put_side(one, entry.side);
      put_number(one, entry.count);
      if (note.size() + one.size() <= longest_note) note += one;
    }
    return note;
  }

  void report(Bootstrap& bootstrap) const {
    for (const Wording& wording : wordings) {
      std::vector<Side> sides;
      for (const auto& [key, entry] : entries_) {
        if (std::get<Finding>(key) != wording.kind) continue;
        sides.push_back(entry.side);
        if (entry.count > 1) sides.back().place += text(", and ", entry.count - 1, " more from there");
      }
      if (sides.empty()) continue;
      std::ranges::stable_sort(sides, {}, &Side::rank);
      const std::string words = word_report(wording.headline, sides, wording.fix);
      wording.kind <= Finding::access ? bootstrap.accuse(words) : bootstrap.say(words);
    }
  }

 private:
  struct Entry {
    Side side;
    std::uint64_t count;
  };

  std::map<std::tuple<Finding, std::string, std::string>, Entry> entries_;
};

void add_messages(Process& process, Leftovers& found) {
  const auto add_message = [&](const Arrival& arrival) {
    const std::optional<Side> sender = process.checker->messages.sender_of(arrival);
    if (!sender) return;
    found.add(Finding::message,
              sender->doing(text(sender->deed, " to rank ", process.self().rank, " with tag ", arrival.envelope.tag)));
  };
  process.messenger().unexpected().for_each(add_message);
  process.messages.for_each([&](const Message& probed) {
    if (probed.arrival != nullptr) add_message(*probed.arrival);
  });
}

void add_own_doings(Process& process, Leftovers& found) {
  Checker& checker = *process.checker;
  Reporter& reporter = checker.reporter;
  for (const auto& [handle, tracked] : checker.requests) {
    if (tracked.flight) {
      found.add(Finding::request, reporter.side(tracked.starter));
    } else if (checker.lists_all) {
      found.add(Finding::handle, reporter.side(tracked.maker));
    }
  }
  for (const auto& [window, log] : checker.windows) {
    if (const std::optional<Call> access = log->open_access()) found.add(Finding::access, reporter.side(*access));
  }
  if (!checker.lists_all) return;
  for (const auto& [key, side] : std::exchange(reporter.suspicions, {})) found.add(key.first, side);
  for (const auto& [key, made] : checker.handles) {
    if (made.is_alive()) found.add(Finding::handle, reporter.side(made.maker));
  }
}

}  // namespace

void inspect_finalize(Comm& world) {
  Process& process = world.process;
  Checker& checker = *process.checker;
  agree(world, {checker.reporter.side(process.lock.call)});
  settle(world, [&] { return checker.messages.buffered_balance(); });
  // What is left may belong to a session that is still open.
  checker.has_listed_leftovers = process.users == 1;
  Leftovers own;
  if (checker.has_listed_leftovers) {
    add_own_doings(process, own);
    add_messages(process, own);
  }
  Leftovers all;
  all.add(merge_all(world, own.note(), [](std::string_view one, std::string_view other) {
    Leftovers both;
    both.add(one);
    both.add(other);
    return both.note();
  }));
  if (world.rank == 0) all.report(*process.bootstrap);
}

void inspect_last_end(Process& process) {
  if (std::exchange(process.checker->has_listed_leftovers, false)) return;
  // A message that has come may be for a session that this rank has yet to open.
  Leftovers own;
  add_own_doings(process, own);
  own.report(*process.bootstrap);
}

}  // namespace weft::check
