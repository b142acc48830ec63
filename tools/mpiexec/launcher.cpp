#include "tools/mpiexec/launcher.hpp"

#include <algorithm>
#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#include <cstdlib>
#include <memory>

#include "platform/process.hpp"
#include "platform/text.hpp"
#include "sim/simulation.hpp"
#include "tools/mpiexec/exchange.hpp"
#include "tools/mpiexec/outlet.hpp"
#include "tools/mpiexec/plan.hpp"
#include "tools/mpiexec/rank_channel.hpp"

namespace weft::launch {
namespace {

using control::Kind;
using std::chrono::milliseconds;

constexpr milliseconds at_once{0};
// Often every rank gives up and only one says why.
constexpr milliseconds time_for_last_words{20};
constexpr milliseconds time_to_obey_interrupt{3000};
// For output still on its way through a program that a rank started, or to a reader after a forced end.
constexpr milliseconds time_for_late_output{1000};

struct Failure {
  int status;
  std::string reason;  // empty if nothing needs saying
  std::optional<int> rank = std::nullopt;
};

struct Deserter {
  Failure failure;
  int starts;
};

enum class Stage { started, joined, finalized };

struct Rank {
  std::unique_ptr<RankChannel> channel;
  Stage stage = Stage::started;
  int starts = 0;  // of MPI, which sessions can start more than once
  bool channel_ended = false;
  std::optional<Ending> ending;
};

class Launcher {
 public:
  Launcher(const Options& options, int usable_cores)
      : options_(options),
        size_(options.size()),
        plan_(options, usable_cores),
        children_(
            io_, size_, [this](int rank, const Ending& ending) { on_ending(rank, ending); },
            [this](const Ending& ending) { on_interrupt(ending); }),
        exchange_(size_, [this](int rank, const control::Message& message) { ranks_[rank].channel->send(message); }) {
    for (const Stream stream : {Stream::out, Stream::err}) {
      if (stream == Stream::err && streams_are_joined()) break;
      outlets_.emplace_back(io_, stream, [this](std::error_code error) { on_output_progress(error); });
    }
    if (options.net) {
      simulation_.emplace(*options.net, options.compute.value_or("measured"), size_, options.ranks_per_node.value_or(1),
                          memory_);
    }
  }

  int run() {
    if (const std::optional<milliseconds> limit = options_.timeout) {
      after(*limit, [this] { force_end({status::timed_out, "the job ran past its --timeout and was ended"}); });
    }
    start_next_rank();
    const auto work = asio::make_work_guard(io_);
    io_.run();
    return exit_status();
  }

 private:
  void after(milliseconds delay, std::function<void()> action) {
    timers_.emplace_back(io_, delay).async_wait([action = std::move(action)](std::error_code) { action(); });
  }

  // One at a time, so that a long start does not delay output or the news of a crash.
  void start_next_rank() {
    const auto rank = static_cast<int>(ranks_.size());
    if (rank == size_ || cause_) return;
    try {
      start_rank(rank);
    } catch (const std::system_error& error) {
      return end_job({status::cannot_run, text("rank ", rank, ": ", error.what())}, at_once);
    }
    asio::post(io_, [this] { start_next_rank(); });
  }

  void start_rank(int rank) {
    RankPlan plan = plan_.for_rank(rank);
    Child child = children_.start(std::move(plan.command), [&](const std::string& channel) {
      const control::Ticket ticket{plan.job, plan.first_processor, channel, memory_.token()};
      return Variables::value_type(control::ticket_variable, control::encode(ticket));
    });
    ++running_;
    outlets_.front().add_source(std::move(child.out), label(rank, "stdout"));
    if (child.err) outlets_.back().add_source(std::move(*child.err), label(rank, "stderr"));
    RankChannel::Handlers handlers{
        .on_message = [this, rank](const control::Message& message) { on_message(rank, message); },
        .on_fault =
            [this, rank](const std::exception& fault) {
              end_job({status::failed, text("rank ", rank, ": ", fault.what()), rank}, at_once);
            },
        .on_end = [this, rank] { on_channel_end(rank); }};
    ranks_.emplace_back().channel = std::make_unique<RankChannel>(std::move(child.channel), std::move(handlers));
  }

  std::string label(int rank, std::string_view stream) const {
    if (options_.labels == Labels::none) return "";
    return options_.labels == Labels::rank ? text('[', rank, "] ") : text("[1,", rank, "]<", stream, ">:");
  }

  void on_message(int rank, const control::Message& message) {
    Stage& stage = ranks_[rank].stage;
    switch (message.kind) {
      case Kind::join:
        if (stage != Stage::started) throw std::runtime_error("a second program called MPI_Init; a rank has only one");
        [[fallthrough]];
      case Kind::resume:
        stage = Stage::joined;
        most_starts_ = std::max(most_starts_, ++ranks_[rank].starts);
        return end_job_if_deserted();
      case Kind::finalize: stage = Stage::finalized; return;
      case Kind::abort: return end_job({exit_status_for(message.number), message.value, rank}, time_for_last_words);
      default: return exchange_.serve(rank, message);
    }
  }

  // A rank is judged once it has ended and its last message has been read, in whichever order those happen.
  void on_ending(int rank, const Ending& ending) {
    ranks_[rank].ending = ending;
    if (ranks_[rank].channel_ended) return retire(rank, ending);
    ranks_[rank].channel->finish();
  }

  void on_channel_end(int rank) {
    ranks_[rank].channel_ended = true;
    if (const std::optional<Ending>& ending = ranks_[rank].ending) retire(rank, *ending);
  }

  void retire(int rank, const Ending& ending) {
    if (!cause_) judge(rank, ending);
    if (!cause_ && ranks_[rank].stage == Stage::finalized) exchange_.retire(rank);
    if (simulation_) simulation_->rank_exited(rank);
    --running_;
    advance();
  }

  void judge(int rank, const Ending& ending) {
    const bool crashed = !ending.crash.empty();
    const std::string how = crashed ? text("rank ", rank, " was ended by ", ending.crash)
                                    : text("rank ", rank, " exited with status ", ending.status);
    const int failing_status = ending.status != 0 ? ending.status : status::failed;
    const Stage stage = ranks_[rank].stage;
    if (interrupt_) {
      note({ending.status, text("the job was interrupted by ", interrupt_->crash)});
    } else if (stage == Stage::finalized) {
      note({ending.status, crashed ? text(how, " after MPI_Finalize") : how, rank});
      if (ending.status != 0) desert(rank, {ending.status, text(how, ", and other ranks started MPI again"), rank});
    } else if (crashed) {
      end_job({ending.status, how, rank}, at_once);
    } else if (stage == Stage::joined) {
      end_job({failing_status, text(how, " without calling MPI_Finalize"), rank}, time_for_last_words);
    } else {
      note({ending.status, how, rank});
      desert(rank, {failing_status, text(how, " without calling MPI_Init, which other ranks did"), rank});
    }
  }

  // An exit that leaves others waiting only if they start MPI more often than this rank did.
  void desert(int rank, const Failure& failure) {
    if (!deserter_ || ranks_[rank].starts < deserter_->starts) deserter_ = {failure, ranks_[rank].starts};
    end_job_if_deserted();
  }

  void end_job_if_deserted() {
    if (deserter_ && deserter_->starts < most_starts_) end_job(deserter_->failure, time_for_last_words);
  }

  // A failure that leaves nobody waiting.
  void note(const Failure& failure) {
    if (failure.status != 0 && !first_failure_) first_failure_ = failure;
  }

  void end_job(const Failure& cause, milliseconds delay) {
    if (cause_) return;
    cause_ = cause;
    after(delay, [this] {
      children_.kill_all();
      advance();
    });
  }

  // Ends the job even if nobody reads its output.
  void force_end(const Failure& cause) {
    end_job(cause, at_once);
    after(time_for_late_output, [this] { std::_Exit(exit_status()); });  // a writer thread is stuck
  }

  void on_interrupt(const Ending& ending) {
    if (interrupt_) return;
    interrupt_ = ending;
    const Failure cause{ending.status, text("the job was interrupted by ", ending.crash, " and had to be ended")};
    after(std::ssize(ranks_) == size_ ? time_to_obey_interrupt : at_once, [this, cause] { force_end(cause); });
  }

  void on_output_progress(std::error_code error) {
    if (error == std::errc::broken_pipe) {
      end_job({status::broken_pipe, ""}, at_once);
    } else if (error) {
      end_job({status::failed, text("cannot write the job's output: ", error.message())}, at_once);
    }
    advance();
  }

  // Once the ranks are gone: collect the rest of their output, add our own words, and wait until all is written.
  void advance() {
    if (running_ != 0 || (std::ssize(ranks_) < size_ && !cause_)) return;
    if (!std::exchange(collecting_, true)) {
      after(cause_ ? at_once : time_for_late_output, [this] {
        for (Outlet& outlet : outlets_) outlet.finish_sources();
      });
    }
    if (std::ranges::any_of(outlets_, &Outlet::has_sources)) return;
    if (!summed_up_ && !cause_) sum_up();
    if (cause_ && !std::exchange(cause_reported_, true)) report_cause(*cause_);
    if (std::ranges::none_of(outlets_, &Outlet::is_writing)) io_.stop();
  }

  void sum_up() {
    summed_up_ = true;
    if (simulation_ && most_starts_ > 0 && (options_.summary || is_terminal(Stream::err))) {
      for (const std::string& line : simulation_->summary()) outlets_.back().report(line);
    }
    if (first_failure_) outlets_.back().report(first_failure_->reason);
  }

  // An earlier failure is told as well, since it gives the exit status.
  void report_cause(const Failure& cause) {
    if (!summed_up_ && first_failure_ && first_failure_->rank != cause.rank) {
      outlets_.back().report(first_failure_->reason);
    }
    if (!cause.reason.empty()) outlets_.back().report(cause.reason);
  }

  int exit_status() const { return first_failure_ ? first_failure_->status : cause_ ? cause_->status : 0; }

  const Options& options_;
  const int size_;
  const Plan plan_;
  const SharedSpace memory_;
  std::optional<sim::Simulation> simulation_;
  asio::io_context io_;
  Children children_;
  Exchange exchange_;
  std::deque<Outlet> outlets_;  // standard output's, then standard error's unless that is the same
  std::deque<asio::steady_timer> timers_;
  std::vector<Rank> ranks_;  // those started so far
  int running_ = 0;
  int most_starts_ = 0;
  std::optional<Ending> interrupt_;
  std::optional<Deserter> deserter_;
  std::optional<Failure> first_failure_;
  std::optional<Failure> cause_;  // why the job is being ended
  bool collecting_ = false;
  bool summed_up_ = false;
  bool cause_reported_ = false;
};

}  // namespace

int run_job(const Options& options, int usable_cores) { return Launcher(options, usable_cores).run(); }

}  // namespace weft::launch
