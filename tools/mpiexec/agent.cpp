#include "tools/mpiexec/agent.hpp"

#include <algorithm>
#include <asio/executor_work_guard.hpp>
#include <cstdlib>
#include <filesystem>

#include "bootstrap/settings.hpp"
#include "bootstrap/testimony.hpp"
#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/places.hpp"
#include "platform/process.hpp"
#include "tools/mpiexec/branches.hpp"
#include "tools/mpiexec/examiner.hpp"
#include "tools/mpiexec/invitation.hpp"
#include "tools/mpiexec/local_streams.hpp"

namespace weft::launch {
namespace {

using Kind = Frame::Kind;

constexpr std::chrono::seconds time_to_leave{1};

// All that a guest takes from the host that invited it: its ranks' numbers, and the settings that all must share.
Assignment as_guest(const Assignment& given, const Options& own) {
  Assignment assignment = Placement(own).assignment_for(0, {});
  const RankRun ranks = given.shares.front().ranks.front();
  if (ranks.count != own.size() || given.ticket.job.device == DeviceKind::sim || given.ticket.hosts_all_ranks) {
    throw std::runtime_error("the job is not the one that was agreed");
  }
  assignment.ticket = given.ticket;
  assignment.wants_terminal = given.wants_terminal;
  assignment.separate_errors = given.separate_errors;
  for (Share& share : assignment.shares) {
    for (RankRun& run : share.ranks) run.first += ranks.first;
  }
  for (const auto& variable : given.variables) {
    if (is_for_whole_job(variable.first) || variable.first == control::timed_variable)
      assignment.variables.push_back(variable);
  }
  assignment.variables.emplace_back(control::key_variable, key_in(own.ticket.value_or("")));
  return assignment;
}

class Agent {
 public:
  // `guest` is null if we were started from afar.
  Agent(asio::io_context& io, const ConduitPtr& parent, const Options* guest, int usable_cores)
      : io_(io),
        guest_(guest),
        usable_cores_(usable_cores),
        children_(
            io, guest != nullptr ? guest->size() : 1,
            [this](const Ending& ending) { give_up(ending.status, text("it was interrupted by ", ending.crash)); }),
        branches_(io, children_, [this](const Frame& frame) { trunk_.send(frame); }),
        trunk_(io, parent, parent, 0,
               {[this](Frame frame) { on_frame(std::move(frame)); },
                [this](const std::string& why) {
                  exit(status::failed,
                       text("lost the job's mpiexec: ", why.empty() ? "it closed the connection" : why));
                }}) {
    trunk_.send({.kind = Kind::ready, .number = guest != nullptr ? guest->size() : 0, .body = host_name()});
  }

  [[noreturn]] void run() {
    const auto work = asio::make_work_guard(io_);
    for (;;) io_.run();
  }

 private:
  struct Rank {
    std::map<Lane, ConduitPtr> lanes;
    control::Decoder decoder;
  };

  void on_frame(Frame frame) try {
    if (is_leaving_) return;
    if (frame.node != 0) return branches_.send(std::move(frame));
    switch (frame.kind) {
      case Kind::assign: return prepare(decode_assignment(std::move(frame.body)));
      case Kind::start: return start(frame.number);
      case Kind::interrupt: return children_.pass_on_interrupt(frame.number);
      case Kind::kill: return children_.kill_all();
      case Kind::leave: return leave(frame);
      case Kind::more: return lane_of(frame).read();
      case Kind::finish: return lane_of(frame).finish();
      case Kind::end: return lane_of(frame).close();
      case Kind::data: return write(std::move(frame));
      default: return serve_owner(std::move(frame));
    }
  } catch (const LaunchError& error) {
    give_up(error.status, error.what());
  } catch (const std::exception& error) {
    give_up(status::failed, error.what());
  }

  // What only someone who has logged in here may ask for.
  void serve_owner(Frame frame) {
    if (guest_ != nullptr) throw std::runtime_error("it was asked for more than a guest does");
    if (frame.kind != Kind::reach) return examiner_.serve(frame);
    branches_.reach(frame.number, decode_login(std::move(frame.body)), trunk_.patience());
  }

  void prepare(Assignment assignment) {
    if (plan_) throw std::runtime_error("it was given a second job");
    if (guest_ != nullptr) assignment = as_guest(assignment, *guest_);
    // If mpiexec's folder is not here, the ranks run where the login led.
    std::error_code is_missing;
    std::filesystem::current_path(to_path(std::exchange(assignment.origin, "")), is_missing);
    if (!is_missing) assignment.variables.emplace_back("PWD", to_utf8(std::filesystem::current_path()));
    assignment.ticket.job.cores = usable_cores_;
    assignment.ticket.job.launcher_process = process_id();
    plan_.emplace(assignment);
    trunk_.send({.kind = Kind::prepared});
  }

  void start(int number) {
    if (!plan_ || ranks_.contains(number)) throw std::runtime_error("it was told to start a rank out of turn");
    RankPlan plan = plan_->for_rank(number);
    if (plan.command.input == Input::shared) plan.command.input = Input::piped;
    const auto on_ending = [this, number](const Ending& ending) {
      const std::string body = Fields().add(ending.status).add(ending.crash).body();
      if (!is_leaving_) trunk_.send({.kind = Kind::ended, .number = number, .body = body});
    };
    const RankStreams streams = start_rank_process(children_, std::move(plan), memory_, on_ending).streams;
    Rank& rank = ranks_[number];
    rank.lanes = {
        {Lane::channel, streams.channel}, {Lane::out, streams.out}, {Lane::err, streams.err}, {Lane::in, streams.in}};
    for (const auto& [lane, conduit] : rank.lanes) {
      if (!conduit) continue;
      conduit->listen(
          [this, number, lane = lane](std::string_view bytes) { relay(number, lane, bytes); },
          [this, number, lane = lane] { trunk_.send({.kind = Kind::end, .number = number, .lane = lane}); });
    }
  }

  Conduit& lane_of(const Frame& frame) {
    const auto rank = ranks_.find(frame.number);
    if (rank == ranks_.end() || !rank->second.lanes[frame.lane]) throw std::runtime_error("it has no such rank");
    return *rank->second.lanes[frame.lane];
  }

  void write(Frame frame) {
    const auto ask_for_more = [this, number = frame.number, lane = frame.lane] {
      if (lane == Lane::in) trunk_.send({.kind = Kind::more, .number = number, .lane = lane});
    };
    Conduit& lane = lane_of(frame);
    lane.write(std::move(frame.body), ask_for_more);
  }

  void relay(int number, Lane lane, std::string_view bytes) try {
    const std::string body = lane == Lane::channel ? whole_messages(ranks_[number].decoder, bytes) : std::string(bytes);
    trunk_.send({.kind = Kind::data, .number = number, .lane = lane, .body = body});
  } catch (const std::exception& fault) {
    give_up(status::failed, text("rank ", number, ": ", fault.what()));
  }

  std::string whole_messages(control::Decoder& decoder, std::string_view bytes) {
    decoder.feed(bytes);
    std::string messages;
    while (std::optional<control::Message> message = decoder.next()) {
      name_places(*message);
      messages += control::encode(*message);
    }
    return messages;
  }

  // Only this host has the files that turn its places into source lines.
  void name_places(control::Message& message) {
    if (message.kind == control::Kind::abort || message.kind == control::Kind::say) {
      message.value = with_source_lines(message.value).substr(0, control::max_value);
    } else if (message.kind == control::Kind::whereabouts) {
      message.value = label_of(message.value);
    } else if (message.kind == control::Kind::testimony) {
      // Any long wait gives a testimony, but only a repeated one is ever shown.
      Testimony testimony = decode_testimony(message.value);
      testimony.place = testimony.is_new ? "" : label_of(testimony.place);
      message.value = encode(testimony);
    }
  }

  const std::string& label_of(const std::string& place) {
    const auto [entry, is_new] = labels_.try_emplace(place);
    if (is_new && is_known_place(place)) entry->second = source_lines({&place, 1}).front().label();
    return entry->second;
  }

  // Agents behind us get a moment to leave by themselves, as an srun that is killed leaves its step running.
  void leave(const Frame& frame) {
    if (branches_.are_all_gone()) exit(frame.number, guest_ != nullptr ? frame.body : "");
    branches_.dismiss_all(frame);
    exit_soon(0, "");
  }

  void give_up(int status, const std::string& why) {
    if (is_leaving_) return;
    const std::string words = guest_ != nullptr ? why : "";
    trunk_.send({.kind = Kind::lost, .number = status, .body = why}, [=, this] { exit(status, words); });
    exit_soon(status, words);
  }

  void exit_soon(int status, const std::string& words) {
    is_leaving_ = true;
    children_.kill_all();
    timer_.expires_after(time_to_leave);
    timer_.async_wait([=, this](std::error_code) { exit(status, words); });
  }

  // A thread may be stuck on a standard stream.
  [[noreturn]] void exit(int status, const std::string& words) {
    children_.kill_all();
    if (!words.empty()) report(words);
    std::_Exit(exit_status_for(status));
  }

  asio::io_context& io_;
  const Options* const guest_;
  const int usable_cores_;
  Children children_;
  Branches branches_;
  Trunk trunk_;
  Examiner examiner_{io_, [this](const Frame& frame) { trunk_.send(frame); }};
  asio::steady_timer timer_{io_};
  const SharedSpace memory_;
  std::optional<Plan> plan_;
  std::map<int, Rank> ranks_;
  std::map<std::string, std::string> labels_;  // by place
  bool is_leaving_ = false;
};

}  // namespace

void run_agent(int usable_cores) {
  asio::io_context io;
  Agent(io, standard_streams(io), nullptr, usable_cores).run();
}

void run_guest(const Options& options, int usable_cores) {
  // A mistake here should not cost the whole class its job.
  const Plan trial(Placement(options).assignment_for(0, {}));
  asio::io_context io;
  Agent(io, follow_ticket(io, options.ticket.value_or("")), &options, usable_cores).run();
}

}  // namespace weft::launch
