// What the launcher knows of each job and rank that it has started.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/children.hpp"
#include "platform/text.hpp"
#include "tools/mpiexec/exchange.hpp"
#include "tools/mpiexec/host_list.hpp"
#include "tools/mpiexec/rank_channel.hpp"

namespace weft::launch {

struct Rank;

struct Failure {
  int status;
  std::string reason;  // empty if nothing needs saying
  const Rank* rank = nullptr;
};

struct Deserter {
  Failure failure;
  int starts;
};

enum class Stage { started, joined, finalized };

// The job on the command line, or one that a rank has asked for.
struct LaunchedJob {
  LaunchedJob(int its_number, int size)
      : number(its_number),
        exchange(size, [this](int rank, const control::Message& message) { send(rank, message); }) {}

  void send(int rank, const control::Message& message) const;
  // For our own words.
  std::string prefix() const { return number == 0 ? "" : text("spawned job ", number, ": "); }

  const int number;
  Exchange exchange;
  std::vector<Rank*> ranks;  // those started so far
  int running = 0;
  int most_starts = 0;
  std::optional<Deserter> deserter;
  std::string parent_port;
  std::string format;  // of the first rank that told its own
  const Rank* format_owner = nullptr;
  bool is_mixed = false;     // so nothing is answered any more
  bool was_refused = false;  // its spawn failed, so nothing that its ranks do counts
};

struct Rank {
  Rank(LaunchedJob& its_job, int its_serial)
      : job(its_job), number(static_cast<int>(its_job.ranks.size())), serial(its_serial) {}

  std::string name() const { return text(job.prefix(), "rank ", number, host != nullptr ? " on " + host->name : ""); }

  LaunchedJob& job;
  const int number;
  const int serial;                      // through all jobs
  int child = 0;                         // as Children counts
  const Host* host = nullptr;            // unless it runs here
  std::shared_ptr<RankChannel> channel;  // fibers have one between them
  Stage stage = Stage::started;
  int starts = 0;  // of MPI, which sessions can start more than once
  bool channel_ended = false;
  std::optional<Ending> ending;
};

inline void LaunchedJob::send(int rank, const control::Message& message) const { ranks[rank]->channel->send(message); }

}  // namespace weft::launch
