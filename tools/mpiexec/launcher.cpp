#include "tools/mpiexec/launcher.hpp"

#include <algorithm>
#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#include <climits>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <memory>

#include "platform/environment.hpp"
#include "platform/places.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"
#include "sim/simulation.hpp"
#include "tools/mpiexec/cluster.hpp"
#include "tools/mpiexec/diagnosis.hpp"
#include "tools/mpiexec/hosting.hpp"
#include "tools/mpiexec/invitation.hpp"
#include "tools/mpiexec/launched_job.hpp"
#include "tools/mpiexec/local_streams.hpp"
#include "tools/mpiexec/names.hpp"
#include "tools/mpiexec/outlet.hpp"
#include "tools/mpiexec/plan.hpp"
#include "tools/mpiexec/report_request.hpp"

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

constexpr milliseconds time_for_silent_hosts{5000};

constexpr milliseconds time_before_progress{2000};
constexpr milliseconds time_between_progress{500};

class Launcher {
 public:
  Launcher(asio::io_context& io, const Options& options, const Placement& placement, int usable_cores)
      : options_(options),
        placement_(placement),
        size_(placement.size()),
        usable_cores_(usable_cores),
        plan_(placement.assignment_for(0, ticket_for(0))),
        hosting_(choose_hosting(options, plan_)),
        io_(io),
        children_(io_,
                  hosting_.as_fibers ? 1 : placement.nodes()[0].size() + static_cast<int>(placement.nodes().size()) - 1,
                  [this](const Ending& ending) { on_interrupt(ending); }) {
    jobs_.emplace_back(0, size_);
    for (const Stream stream : {Stream::out, Stream::err}) {
      if (stream == Stream::err && streams_are_joined()) break;
      outlets_.emplace_back(io_, stream, [this](std::error_code error) { on_output_progress(error); });
    }
    if (options.net) {
      simulation_.emplace(*options.net, options.compute.value_or("measured"), size_, options.ranks_per_node.value_or(1),
                          *memory_,
                          sim::RunOptions{options.jitter.value_or(""), options.seed.value_or(0),
                                          options.event_log.value_or(""), options.summary_file.value_or("")});
    }
    if (options.report || options.trace) {
      recording::Reporter& reporter = reporter_.emplace(report_request(options), *memory_, size_);
      outlets_.back().on_report = [&reporter](const std::string& words) { reporter.note_words(words); };
    }
  }

  int run(const std::vector<std::shared_ptr<Trunk>>& guests) {
    if (options_.timeout) diagnosis_.limit_time(*options_.timeout);
    if (options_.action == Action::serve) serve_singleton();
    if (simulation_ && is_terminal(Stream::err)) show_progress(*simulation_, time_before_progress);
    placement_.is_all_here() ? start_next_rank() : reach_hosts(guests);
    const auto work = asio::make_work_guard(io_);
    io_.run();
    return conclude();
  }

 private:
  // Writes the files that come last, and gives the exit status.
  int conclude() {
    const int job_status = exit_status();
    const bool has_failed = reporter_ && !reporter_->write(job_status, simulation_ ? &*simulation_ : nullptr);
    return has_failed && job_status == 0 ? status::failed : job_status;
  }

  void after(milliseconds delay, std::function<void()> action) {
    timers_.emplace_back(io_, delay).async_wait([action = std::move(action)](std::error_code) { action(); });
  }

  // A run that stands still may be waiting for someone to type, so an unchanged line is not shown again.
  void show_progress(const sim::Simulation& simulation, milliseconds delay, std::string shown = "") {
    progress_timer_.expires_after(delay);
    progress_timer_.async_wait([this, &simulation, shown = std::move(shown)](std::error_code) {
      if (collecting_) return;
      const std::string progress = simulation.progress();
      if (progress != shown) outlets_.back().show_status(progress);
      show_progress(simulation, time_between_progress, progress);
    });
  }

  // A program that we serve counts as the launcher of what it spawns, so that they all know each other for one family.
  control::Ticket ticket_for(int job) const {
    control::Ticket ticket;
    ticket.job = {.id = first_job_id_ + job,
                  .cores = usable_cores_,
                  .launcher_process = options_.action == Action::serve ? options_.served_process : process_id(),
                  .is_spawned = job != 0};
    ticket.start_time = start_time_;
    return ticket;
  }

  // No rank starts before every host has found its programs.
  void reach_hosts(const std::vector<std::shared_ptr<Trunk>>& guests) {
    Cluster::Handlers handlers{
        .on_prepared = [this] { start_next_rank(); },
        .on_failure = [this](int status, const std::string& reason) { end_job({status, reason}, at_once); },
        .on_gone = [this] { advance(); }};
    cluster_.emplace(io_, children_, options_, placement_, ticket_for(0), guests, std::move(handlers));
  }

  bool is_starting() const { return std::ssize(jobs_.front().ranks) < size_; }

  // One at a time, so that a long start does not delay output or the news of a crash.
  void start_next_rank() {
    if (!is_starting() || cause_) return;
    LaunchedJob& job = jobs_.front();
    try {
      hosting_.as_fibers ? start_fibers(job) : start_rank(job, plan_, *memory_);
    } catch (const std::system_error& error) {
      return end_job({status::cannot_run, text("rank ", job.ranks.size(), ": ", error.what())}, at_once);
    }
    if (!is_starting() && !simulation_) memory_.reset();  // or spawned jobs would inherit it
    asio::post(io_, [this] { start_next_rank(); });
  }

  Rank& add_rank(LaunchedJob& job) {
    Rank& rank = ranks_.emplace_back(job, static_cast<int>(ranks_.size()));
    job.ranks.push_back(&rank);
    ++job.running;
    ++running_;
    return rank;
  }

  void listen_to(Rank& rank, ConduitPtr channel, std::function<void(const control::Message&)> on_its_message) {
    RankChannel::Handlers handlers{.on_message = std::move(on_its_message),
                                   .on_fault =
                                       [this, &rank](const std::exception& fault) {
                                         end_job({status::failed, text(rank.name(), ": ", fault.what()), &rank},
                                                 at_once);
                                       },
                                   .on_end = [this, &rank] { on_channel_end(rank); }};
    rank.channel = std::make_shared<RankChannel>(std::move(channel), std::move(handlers));
  }

  void start_rank(LaunchedJob& job, const Plan& job_plan, const SharedSpace& memory) {
    const auto number = static_cast<int>(job.ranks.size());
    const auto on_its_ending = [this, index = ranks_.size()](const Ending& ending) {
      on_ending(ranks_[index], ending);
    };
    const int node = job.number == 0 ? placement_.node_of(number) : 0;
    const auto [child, streams] = node != 0 && cluster_
                                      ? Started{0, cluster_->start(number, on_its_ending)}
                                      : start_rank_process(children_, job_plan.for_rank(number), memory, on_its_ending);
    Rank& rank = add_rank(job);
    rank.child = child;
    if (node != 0) rank.host = &placement_.nodes()[node].host;
    outlets_.front().add_source(streams.out, label(rank, "stdout"));
    if (streams.err) outlets_.back().add_source(streams.err, label(rank, "stderr"));
    listen_to(rank, streams.channel, [this, &rank](const control::Message& said) { on_message(rank, said); });
  }

  void start_fibers(LaunchedJob& job) {
    RankPlan plan = plan_.for_rank(0);
    plan.ticket.hosts_all_ranks = true;
    const auto on_its_ending = [this](const Ending& ending) { on_ending(*fiber_host_, ending); };
    const RankStreams streams = start_rank_process(children_, std::move(plan), *memory_, on_its_ending).streams;
    fiber_host_ = std::make_unique<Rank>(job, 0);
    ++running_;
    listen_to(*fiber_host_, streams.channel, [this](const control::Message& said) { on_fiber_message(said); });
    while (is_starting()) add_rank(job).channel = fiber_host_->channel;
    const auto share = [&](Outlet& outlet, const ConduitPtr& conduit, const char* stream) {
      outlet.add_shared_source(conduit, first_job_id_, [=, this](int rank) { return label(ranks_.at(rank), stream); });
    };
    share(outlets_.front(), streams.out, "stdout");
    if (streams.err) share(outlets_.back(), streams.err, "stderr");
  }

  void on_fiber_message(const control::Message& message) {
    if (message.kind == Kind::speaker) {
      speaker_ = &ranks_.at(message.number);
    } else if (Rank& rank = speaker_ != nullptr ? *speaker_ : ranks_.front(); message.kind == Kind::exit) {
      retire(rank, rank.ending.emplace(Ending{message.number, message.value}));
    } else {
      on_message(rank, message);
    }
  }

  // Whatever ended the process before its ranks had ended struck the one that was running.
  void retire_fibers(const Ending& ending) {
    Rank& last = ranks_.at(simulation_->current_fiber());  // NOLINT(bugprone-unchecked-optional-access)
    const auto is_unfinished = [](const Rank& rank) { return !rank.ending; };
    if (!cause_ && std::ranges::any_of(ranks_, is_unfinished)) {
      judge(last, ending);
      const std::string reason =
          text("the other ranks ended with ", last.name(), ", as they were fibers of one process");
      if (!interrupt_) end_job({status::failed, size_ > 1 ? reason : ""}, at_once);
    }
    running_ = 0;
    advance();
  }

  std::string label(const Rank& rank, std::string_view stream) const {
    const int job = rank.job.number;
    if (options_.labels == Labels::none) return "";
    if (options_.labels == Labels::rank_and_stream) return text('[', job + 1, ',', rank.number, "]<", stream, ">:");
    return job == 0 ? text('[', rank.number, "] ") : text('[', job, ',', rank.number, "] ");
  }

  void on_message(Rank& rank, const control::Message& message) {
    LaunchedJob& job = rank.job;
    if (job.was_refused || job.is_mixed || diagnosis_.serve(rank, message)) return;
    switch (message.kind) {
      case Kind::join:
        if (rank.stage != Stage::started) {
          throw std::runtime_error("a second program called MPI_Init; a rank has only one");
        }
        admit(rank, message);
        [[fallthrough]];
      case Kind::resume:
        rank.stage = Stage::joined;
        job.most_starts = std::max(job.most_starts, ++rank.starts);
        return end_job_if_deserted(job);
      case Kind::finalize: rank.stage = Stage::finalized; return;
      case Kind::abort:
        return end_job({exit_status_for(message.number), job.prefix() + message.value, &rank}, time_for_last_words);
      case Kind::say: outlets_.back().report(job.prefix() + message.value); return note({message.number, "", &rank});
      case Kind::parent_port: return rank.channel->send({.kind = Kind::answer, .value = job.parent_port});
      case Kind::spawn:
      case Kind::publish:
      case Kind::unpublish:
      case Kind::look_up: return rank.channel->send(answer(message));
      default: return job.exchange.serve(rank.number, message);
    }
  }

  void admit(const Rank& rank, const control::Message& join) {
    LaunchedJob& job = rank.job;
    if (job.format_owner == nullptr) {
      job.format_owner = &rank;
      job.format = join.value;
    }
    job.is_mixed = join.value != job.format;
    if (job.is_mixed) {
      end_job({status::failed, control::unlike_formats(job.format_owner->name(), job.format, rank.name(), join.value)},
              at_once);
    } else if (join.number != 0) {
      rank.channel->send({.kind = Kind::answer});
    }
  }

  control::Message answer(const control::Message& request) {
    try {
      if (request.kind != Kind::spawn) return {.kind = Kind::answer, .value = names_.serve(request)};
      spawn(control::decode_spawn_request(request.value));
      return {.kind = Kind::answer};
    } catch (const std::exception& refusal) {
      return {.kind = Kind::refusal, .value = std::string(refusal.what()).substr(0, control::max_value)};
    }
  }

  void spawn(const SpawnRequest& request) {
    if (cause_ || interrupt_) throw Refusal("mpiexec is ending its jobs");
    if (cluster_) throw Refusal("a job on other hosts than mpiexec's cannot start jobs");
    const auto number = static_cast<int>(jobs_.size());
    const Options options = options_for(request, options_);
    const Plan plan(Placement(options).assignment_for(0, ticket_for(number)));
    const SharedSpace memory;
    LaunchedJob& job = jobs_.emplace_back(number, options.size());
    if (reporter_) reporter_->note_spawn();
    job.parent_port = request.parent_port;
    job.most_starts = 1;  // its parents wait for its MPI_Init
    try {
      while (std::ssize(job.ranks) < options.size()) start_rank(job, plan, memory);
    } catch (...) {
      job.was_refused = true;
      dismiss(job);
      throw;
    }
  }

  void dismiss(const LaunchedJob& job) {
    for (const Rank* rank : job.ranks) children_.dismiss(rank->child);
  }

  // The program that started us stands in for the first job. It follows us if we exit with a failure.
  void serve_singleton() {
    is_serving_ = true;
    RankChannel::Handlers handlers{
        .on_message = [this](const control::Message& message) { on_singleton_message(message); },
        .on_fault = [this](const std::exception& fault) { end_job({status::failed, fault.what()}, at_once); },
        .on_end =
            [this] {
              const char* reason = "the spawned jobs were ended, as their parent did not reach the end of MPI_Finalize";
              end_job({status::failed, running_ != 0 ? reason : ""}, at_once);
            }};
    singleton_ = std::make_unique<RankChannel>(conduit_over(take_standard_input(io_)), std::move(handlers));
  }

  void on_singleton_message(const control::Message& message) {
    if (message.kind == Kind::abort) return end_job({exit_status_for(message.number), message.value}, at_once);
    if (message.kind != Kind::finalize) return singleton_->send(answer(message));
    is_serving_ = false;
    advance();
  }

  // A rank is judged once it has ended and its last message has been read, in whichever order those happen.
  void on_ending(Rank& rank, const Ending& ending) {
    rank.ending = ending;
    if (rank.channel_ended) return retire(rank, ending);
    rank.channel->finish();
  }

  void on_channel_end(Rank& rank) {
    rank.channel_ended = true;
    if (rank.ending) retire(rank, *rank.ending);
  }

  void retire(Rank& rank, const Ending& ending) {
    if (&rank == fiber_host_.get()) return retire_fibers(ending);
    if (!cause_ && !rank.job.was_refused) judge(rank, ending);
    if (!cause_ && rank.stage == Stage::finalized) rank.job.exchange.retire(rank.number);
    if (simulation_) simulation_->rank_exited(rank.number);
    if (reporter_ && rank.job.number == 0) reporter_->note_ending(rank.number);
    // A program may spawn more ranks, one job after another, than we can hold files open for.
    if (--rank.job.running == 0 && rank.job.number != 0) dismiss(rank.job);
    --running_;
    if (!cause_) diagnosis_.on_ending(rank);
    advance();
  }

  void judge(const Rank& rank, const Ending& ending) {
    const bool crashed = !ending.crash.empty();
    const std::string how = crashed ? text(rank.name(), " was ended by ", ending.crash, diagnosis_.crash_place(rank))
                                    : text(rank.name(), " exited with status ", ending.status);
    const int failing_status = ending.status != 0 ? ending.status : status::failed;
    if (interrupt_) {
      note({ending.status, text("the job was interrupted by ", interrupt_->crash)});
    } else if (rank.stage == Stage::finalized) {
      note({ending.status, crashed ? text(how, " after MPI_Finalize") : how, &rank});
      if (ending.status != 0) desert(rank, {ending.status, text(how, ", and other ranks started MPI again"), &rank});
    } else if (crashed) {
      end_job({ending.status, how, &rank}, at_once);
    } else if (rank.stage == Stage::joined) {
      end_job({failing_status, text(how, " without calling MPI_Finalize", diagnosis_.last_call(rank)), &rank},
              time_for_last_words);
    } else {
      note({ending.status, how, &rank});
      desert(rank, {failing_status, text(how, " without calling MPI_Init, which other ranks did"), &rank});
    }
  }

  // An exit that leaves others waiting only if they start MPI more often than this rank did.
  void desert(const Rank& rank, const Failure& failure) {
    std::optional<Deserter>& deserter = rank.job.deserter;
    if (!deserter || rank.starts < deserter->starts) deserter = {failure, rank.starts};
    end_job_if_deserted(rank.job);
  }

  void end_job_if_deserted(const LaunchedJob& job) {
    if (job.deserter && job.deserter->starts < job.most_starts) end_job(job.deserter->failure, time_for_last_words);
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
      if (cluster_) cluster_->kill_all();
      advance();
    });
  }

  // Ends the job even if nobody reads its output.
  void force_end(const Failure& cause, milliseconds delay = at_once) {
    end_job(cause, delay);
    exit_if_stuck(delay + (cluster_ ? time_for_silent_hosts : time_for_late_output), false);
  }

  // Finding the source lines of our last words may itself have used the time up.
  void exit_if_stuck(milliseconds delay, bool had_reported) {
    after(delay, [this, had_reported] {
      if (cause_reported_ == had_reported) std::_Exit(conclude());  // a writer thread is stuck
      exit_if_stuck(time_for_late_output, true);
    });
  }

  Diagnosis::Handlers diagnosis_handlers() {
    // A program that we serve is no rank of ours, and may yet send to those that are.
    return {.running_ranks = [this] { return is_starting() || is_serving_ || cause_ ? INT_MAX : running_; },
            .say = [this](const std::string& words) { outlets_.back().report(words); },
            .end_job =
                [this](int status, std::function<std::string()> reason, milliseconds delay) {
                  if (!cause_) late_reason_ = std::move(reason);
                  status == status::timed_out ? force_end({status, ""}, delay) : end_job({status, ""}, delay);
                }};
  }

  void on_interrupt(const Ending& ending) {
    if (interrupt_) return;
    interrupt_ = ending;
    if (cluster_) cluster_->interrupt(ending);
    const Failure cause{ending.status, text("the job was interrupted by ", ending.crash, " and had to be ended")};
    after(is_starting() ? at_once : time_to_obey_interrupt, [this, cause] { force_end(cause); });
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
    if (running_ != 0 || ((is_starting() || is_serving_) && !cause_)) return;
    if (!std::exchange(collecting_, true)) {
      if (simulation_) outlets_.back().show_status("");
      after(cause_ ? at_once : time_for_late_output, [this] {
        for (Outlet& outlet : outlets_) outlet.finish_sources();
      });
    }
    if (std::ranges::any_of(outlets_, &Outlet::has_sources)) return;
    if (!summed_up_ && !cause_) sum_up();
    if (cause_ && !std::exchange(cause_reported_, true)) report_cause(*cause_);
    if (cluster_) cluster_->dismiss(exit_status(), words_for_guests_);
    if (std::ranges::none_of(outlets_, &Outlet::is_writing) && (!cluster_ || cluster_->is_gone())) io_.stop();
  }

  void sum_up() {
    summed_up_ = true;
    if (simulation_ && jobs_.front().most_starts > 0 && (options_.summary || is_terminal(Stream::err))) {
      for (const std::string& line : simulation_->summary()) outlets_.back().inform(line);
      outlets_.back().inform(hosting_.account);
    }
    try {
      if (simulation_) simulation_->finish_files();
    } catch (const std::system_error& error) {
      note({status::failed, error.what()});
    }
    if (first_failure_) tell_outcome(first_failure_->reason);
  }

  // An earlier failure is told as well, since it gives the exit status.
  void report_cause(const Failure& cause) {
    if (!summed_up_ && first_failure_ && !first_failure_->reason.empty() && first_failure_->rank != cause.rank) {
      outlets_.back().report(first_failure_->reason);
    }
    const std::string reason = late_reason_ ? late_reason_() : cause.reason;
    tell_outcome(reason);
  }

  void tell_outcome(const std::string& reason) {
    if (reason.empty()) return;
    outlets_.back().report(reason);
    if (options_.invited != 0) words_for_guests_ = with_source_lines(reason);
  }

  int exit_status() const {
    if (singleton_ && !cause_) return 0;  // a failure that ended no other rank must not end this one
    return first_failure_ ? first_failure_->status : cause_ ? cause_->status : 0;
  }

  const Options& options_;
  const Placement& placement_;
  const int size_;
  const int usable_cores_;
  const std::uint32_t first_job_id_ = random_job_id();
  const std::int64_t start_time_ = std::time(nullptr);
  const Plan plan_;
  const Hosting hosting_;
  std::unique_ptr<SharedSpace> memory_ = std::make_unique<SharedSpace>();
  std::optional<sim::Simulation> simulation_;
  std::optional<recording::Reporter> reporter_;
  asio::io_context& io_;
  Children children_;
  std::optional<Cluster> cluster_;
  std::deque<Outlet> outlets_;  // standard output's, then standard error's unless that is the same
  std::deque<asio::steady_timer> timers_;
  asio::steady_timer progress_timer_{io_};
  std::deque<LaunchedJob> jobs_;
  std::deque<Rank> ranks_;            // of all jobs, in the order of their start
  std::unique_ptr<Rank> fiber_host_;  // stands for the process, if all ranks are fibers of one
  Rank* speaker_ = nullptr;           // the fiber whose messages are arriving
  Names names_;
  std::unique_ptr<RankChannel> singleton_;
  bool is_serving_ = false;
  int running_ = 0;
  std::optional<Ending> interrupt_;
  std::optional<Failure> first_failure_;
  std::optional<Failure> cause_;              // why the job is being ended
  std::function<std::string()> late_reason_;  // stands for its reason, if the ranks have more to add
  Diagnosis diagnosis_{io_, jobs_, diagnosis_handlers()};
  std::string words_for_guests_;
  bool collecting_ = false;
  bool summed_up_ = false;
  bool cause_reported_ = false;
};

}  // namespace

int run_job(Options options, int usable_cores) {
  asio::io_context io;
  Placement placement(options);
  std::optional<Invitation> invitation;
  std::vector<std::shared_ptr<Trunk>> guests;
  if (options.invited != 0) {
    // A mistake here should not keep the whole class waiting first.
    const Plan trial(placement.assignment_for(0, {}));
    options.variables.emplace_back(control::key_variable, invitation.emplace(io, options).key());
    for (const Guest& guest : invitation->await_guests()) {
      placement.add_guest(guest.name, guest.ranks);
      guests.push_back(guest.trunk);
    }
  }
  return Launcher(io, options, placement, usable_cores).run(guests);
}

}  // namespace weft::launch
