#include "sim/fiber_host.hpp"

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "bootstrap/launcher_line.hpp"
#include "bootstrap/output_mark.hpp"
#include "bootstrap/settings.hpp"
#include "bootstrap/whereabouts.hpp"
#include "platform/console.hpp"
#include "platform/last_words.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"
#include "sim/stopwatch.hpp"

namespace weft::sim {
namespace {

using control::Kind;

// Runs the ranks, and tells mpiexec for each what it would learn from a process.
class FiberJob final : public InstanceHost {
 public:
  explicit FiberJob(const control::Ticket& ticket)
      : job_(ticket.job),
        line_(ParentChannel(ticket.channel)),
        space_(ticket.memory),
        world_(space_, nullptr, true),
        ready_(job_.size),
        ranks_(job_.size) {
    std::iota(ready_.begin(), ready_.end(), 0);
  }

  const SharedSpace& space() const { return space_; }
  World& world() { return world_; }
  Stopwatch& stopwatch() { return stopwatch_; }

  LauncherLine& line() {
    line_.speak_for(running_);
    return line_;
  }

  Job join() {
    if (running_ == nobody) throw std::runtime_error("this program cannot start as a fiber; use --sim-host process");
    if (!std::exchange(has_joined_, true) && value_of(Setting::output) == "lines") flush_output_at_each_line();
    line().send({.kind = Kind::join});
    Job own = job_;
    own.rank = running_;
    return own;
  }

  // Returns whether it is the first rank to be followed.
  bool follow(const Call& latest) {
    ranks_[running_].latest = &latest;
    return !std::exchange(is_following_, true);
  }

  void tell_of_running_rank(bool has_crashed, std::span<const void* const> stack) {
    if (running_ == nobody) return;
    tell_of_stack(line(), has_crashed, ranks_[running_].latest != nullptr ? *ranks_[running_].latest : Call(), stack);
  }

  void tell_of_other_ranks() {
    for (int rank = 0; rank < job_.size; ++rank) {
      if (rank == running_ || !ranks_[rank].is_in_job()) continue;
      line_.speak_for(rank);
      tell_of_call(line_, Whereabouts::in_or_after_call, *ranks_[rank].latest);
    }
  }

  void set_finalized(bool is_finalized) {
    ranks_[running_].is_finalized = is_finalized;
    line().send({.kind = is_finalized ? Kind::finalize : Kind::resume});
  }

  // The engine moves on only when no rank is left to run, and then resumes all that it can. Returns when it is the
  // caller's turn again.
  void run_next() {
    if (next_ready_ == ready_.size()) {
      ready_.clear();
      next_ready_ = 0;
      world_.engine.advance(ready_);
      ready_.insert(ready_.end(), yielded_.begin(), yielded_.end());
      yielded_.clear();
    }
    if (ready_.empty()) end_process(EXIT_SUCCESS);
    running_ = ready_[next_ready_++];
    world_.lobby.current_fiber.store(running_, std::memory_order_relaxed);
    look_ahead();
    switch_to_instance(running_);
  }

  void yield() {
    if (running_ == nobody) return;
    yielded_.push_back(running_);
    run_next();
  }

  void run() override {
    or_fail([&] { run_next(); });
  }

  void before_output() override {
    if (std::exchange(writer_, running_) == running_) return;
    ranks_[running_].has_written = true;
    mark_output(false);
  }

  void end_instance(int status, std::string_view crash) override {
    or_fail([&] {
      if (ranks_[running_].has_written) mark_output(true);
      if (ranks_[running_].is_in_job()) tell_of_call(line(), Whereabouts::after_call, *ranks_[running_].latest);
      ranks_[running_].latest = nullptr;
      line().send({.kind = Kind::exit, .number = status, .value = std::string(crash)});
      world_.engine.finish(running_);
      run_next();
    });
  }

  bool may_crash_alone() const override { return running_ != nobody && ranks_[running_].is_finalized; }

  void refuse(std::string_view function) override {
    fail(text("rank ", running_, " called ", function, ", which a fiber cannot do safely; use --sim-host process"));
  }

 private:
  static constexpr int nobody = -1;

  struct Rank {
    bool is_in_job() const { return latest != nullptr && !is_finalized; }

    const Call* latest = nullptr;
    bool is_finalized = false;
    bool has_written = false;
  };

  // Among thousands of ranks, most of the time would go on waiting for one cache line after another.
  void look_ahead() const {
    if (next_ready_ + 1 < ready_.size()) expect_instance(ready_[next_ready_ + 1]);
    if (next_ready_ == ready_.size()) return;
    expect_objects_of_instance(ready_[next_ready_]);
    world_.engine.expect(ready_[next_ready_]);
  }

  // What the streams still hold belongs before the mark. If nobody reads them, mpiexec ends the job.
  void mark_output(bool has_ended) {
    flush_standard_streams();
    const control::OutputMark mark{.job = job_.id, .rank = running_, .has_ended = has_ended ? 1U : 0U};
    for (const Stream stream : {Stream::out, Stream::err}) std::ignore = write_all(stream, mark.bytes());
    writer_ = running_;
  }

  // The program's exit handlers have run in each rank, so none runs here.
  [[noreturn]] static void end_process(int status) {
    flush_standard_streams();
    std::_Exit(status);
  }

  [[noreturn]] void fail(std::string_view reason) {
    flush_standard_streams();
    line_.send_abort(EXIT_FAILURE, reason);
    end_process(EXIT_FAILURE);
  }

  // For the calls that come from the program, and not through MPI.
  template <class Action>
  void or_fail(Action action) {
    try {
      action();
    } catch (const std::exception& fault) {
      fail(fault.what());
    }
  }

  const Job job_;
  LauncherLine line_;
  SharedSpace space_;
  World world_;
  Stopwatch stopwatch_;
  std::vector<int> ready_;
  std::size_t next_ready_ = 0;
  std::vector<int> yielded_;
  std::vector<Rank> ranks_;
  int running_ = nobody;
  int writer_ = nobody;
  bool has_joined_ = false;
  bool is_following_ = false;
};

FiberJob* fiber_job = nullptr;

class FiberBootstrap final : public Bootstrap {
 public:
  const Job& job() const override { return job_; }
  const SharedSpace& node_memory() override { return fiber_job->space(); }
  Services& services() override { return fiber_job->line(); }
  LauncherLine* line() override { return &fiber_job->line(); }
  void finalize() override { fiber_job->set_finalized(true); }
  void resume() override { fiber_job->set_finalized(false); }

  void follow(const Call& latest) override {
    if (!fiber_job->follow(latest)) return;
    call_on_crash([](std::span<const void* const> stack) { fiber_job->tell_of_running_rank(true, stack); });
    if (const std::optional<std::chrono::milliseconds> left = time_left(fiber_job->line())) {
      call_and_freeze_after(*left, [](std::span<const void* const> stack) {
        fiber_job->tell_of_running_rank(false, stack);
        fiber_job->tell_of_other_ranks();
      });
    }
  }

  // Only sockets need these, and waiting for mpiexec's answer would stop every rank.
  Secret secret() override { refuse(); }
  void put(std::string_view /*key*/, std::string_view /*value*/) override { refuse(); }
  std::string get(int /*rank*/, std::string_view /*key*/) override { refuse(); }
  void fence() override { refuse(); }

  // The others go on until mpiexec ends them, and may have their last words.
  [[noreturn]] void abort(int status, std::string_view reason) override {
    std::fflush(nullptr);
    fiber_job->line().send_abort(status, reason);
    fiber_job->end_instance(exit_status_for(status), "");
    std::abort();
  }

 private:
  [[noreturn]] static void refuse() {
    throw std::runtime_error("a fiber cannot reach other jobs; use --sim-host process");
  }

  Job job_ = fiber_job->join();
};

class FiberHost final : public Host {
 public:
  explicit FiberHost(int rank) : rank_(rank) {}

  World& world() override { return world_; }

  void begin_turn() override {}
  void end_turn() override {
    if (world_.engine.status(rank_) != Engine::Status::running && world_.engine.is_present(rank_))
      fiber_job->run_next();
  }
  void abandon_turn() noexcept override {}

  // A rank is switched out only inside the simulator, so one stopwatch serves them all.
  void start_computing(Time /*clock*/) override {
    if (world_.model.computing_counts) fiber_job->stopwatch().start();
  }
  Time stop_computing() override {
    if (!world_.model.computing_counts) return {};
    return simulated_computing(world_.model, rank_, fiber_job->stopwatch().stop());
  }

  void leave() override {}

 private:
  World& world_ = fiber_job->world();
  int rank_;
};

}  // namespace

void host_ranks_as_fibers(const control::Ticket& ticket, std::vector<Variable> variables) {
  fiber_job = new FiberJob(ticket);
  join_jobs_with([]() -> std::unique_ptr<Bootstrap> { return std::make_unique<FiberBootstrap>(); });
  intercept_program(*fiber_job, {ticket.job.size, control::rank_variable, std::move(variables)});
}

void yield_to_other_ranks() {
  if (fiber_job != nullptr) fiber_job->yield();
}

std::unique_ptr<Host> open_host(const SharedSpace& space, int rank, int cores) {
  if (fiber_job == nullptr) return open_process_host(space, rank, cores);
  return std::make_unique<FiberHost>(rank);
}

}  // namespace weft::sim
