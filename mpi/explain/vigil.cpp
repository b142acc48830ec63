#include "mpi/explain/vigil.hpp"

#include <cstdlib>
#include <utility>

#include "bootstrap/deadlock.hpp"
#include "bootstrap/launcher_line.hpp"
#include "mpi/explain/testify.hpp"
#include "mpi/rma/window.hpp"
#include "platform/threads.hpp"

namespace weft {
namespace {

using State = Testimony::State;

class RankVigil final : public Vigil {
 public:
  explicit RankVigil(Process& process) : process_(process), bootstrap_(*process.bootstrap) {}

  // What another launcher's job may yet send, nobody here can know.
  bool is_asked() override {
    if (process_.dynamic.has_met_strangers) return false;
    if (bootstrap_.line() == nullptr) return bootstrap_.job().size == 1 && process_.dynamic.bridge == nullptr;
    is_asked_ = is_asked_ || bootstrap_.line()->take_roll_call();
    return is_asked_;
  }

  bool has_company() override { return process_.has_admitted_threads && program_threads() > 1; }

  void report(Stall stall, const Awaited& awaited, bool is_new) override {
    // A rank that says nothing counts as running. Its wait goes back to sleep.
    if (awaited.is_outside) return;
    Testimony testimony = testify(process_, awaited);
    testimony.state = state_of(stall);
    testimony.is_new = has_been_busy(testimony.state) || is_new;
    LauncherLine* const line = bootstrap_.line();
    if (line == nullptr) return judge_alone(testimony);
    line->send({.kind = control::Kind::testimony, .value = encode(testimony)});
    is_asked_ = false;
    if (stall == Stall::final) bootstrap_.abort(EXIT_FAILURE, "");
  }

 private:
  State state_of(Stall stall) {
    if (stall == Stall::final) return State::doomed;
    if (stall == Stall::polling) return State::polling;
    return has_company() ? State::among_threads : State::waiting;
  }

  // Work that no poll sees: other calls between a loop's tests, or other threads' computing.
  bool has_been_busy(State state) {
    std::uint64_t marks = process_.messenger().census().traffic;
    process_.comms.for_each([&](const Comm& comm) { marks += comm.collectives_started(); });
    bool is_busy = std::exchange(marks_, marks) != marks;
    if (state == State::polling) process_.windows.for_each([&](const Window& /*window*/) { is_busy = true; });
    const std::chrono::nanoseconds used = process_time();
    const bool has_computed = used - std::exchange(time_used_, used) > longest_sleep / 10;
    return is_busy || (state == State::among_threads && has_computed);
  }

  void judge_alone(const Testimony& testimony) {
    if (testimony.state != State::waiting && testimony.state != State::doomed) return;
    const StuckJob job{testimony.job, "", {&testimony}};
    bootstrap_.abort(EXIT_FAILURE, explain_deadlock({&job, 1}));
  }

  Process& process_;
  Bootstrap& bootstrap_;
  bool is_asked_ = true;  // the first testimony needs no roll call
  std::uint64_t marks_ = 0;
  std::chrono::nanoseconds time_used_{};
};

}  // namespace

std::unique_ptr<Vigil> make_vigil(Process& process) { return std::make_unique<RankVigil>(process); }

}  // namespace weft
