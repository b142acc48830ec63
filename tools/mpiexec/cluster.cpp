#include "tools/mpiexec/cluster.hpp"

#include <algorithm>

#include "bootstrap/settings.hpp"
#include "tools/mpiexec/local_streams.hpp"

namespace weft::launch {
namespace {

using Kind = Frame::Kind;

constexpr std::chrono::seconds time_to_obey{3};

}  // namespace

// The agent reads a rank's pipe only when asked for more, so a slow reader here holds up the rank and not the trunk.
class Cluster::FarConduit final : public Conduit {
 public:
  FarConduit(Branches& branches, int node, int rank, Lane lane)
      : branches_(branches), address_{.node = node, .number = rank, .lane = lane} {}

  void read() override {
    if (!std::exchange(is_reading_, true)) send(Kind::more);
  }
  void finish() override { send(Kind::finish); }
  void close() override { send(Kind::end); }

  void write(std::string bytes, Action on_written) override {
    on_written_ = std::move(on_written);
    send(Kind::data, std::move(bytes));
  }

  void take(const Frame& frame) {
    if (has_ended_) return;
    if (frame.kind == Kind::more && on_written_) std::exchange(on_written_, nullptr)();
    if (frame.kind == Kind::data && on_data_) is_reading_ = false, on_data_(frame.body);
    if (frame.kind == Kind::end) has_ended_ = true;
    if (frame.kind == Kind::end && on_end_) on_end_();
  }

 private:
  void send(Kind kind, std::string body = "") {
    if (!has_ended_) branches_.send({kind, address_.node, address_.number, address_.lane, std::move(body)});
  }

  Branches& branches_;
  const Frame address_;
  Action on_written_;  // only input is written at the rank's pace, one piece at a time
  bool is_reading_ = false;
  bool has_ended_ = false;
};

Cluster::Cluster(asio::io_context& io, Children& children, const Options& options, const Placement& placement,
                 control::Ticket ticket, const std::vector<std::shared_ptr<Trunk>>& guests, Handlers handlers)
    : io_(io),
      placement_(placement),
      ticket_(std::move(ticket)),
      ssh_(setting_in(options, Setting::ssh)),
      patience_(count_set_in(options, Setting::host_timeout)),
      handlers_(std::move(handlers)),
      agents_(placement.nodes().size()),
      branches_(io, children, [this](const Frame& frame) { on_frame(frame); }),
      timer_(io) {
  const int fanout = count_set_in(options, Setting::fanout);
  const auto first_guest = static_cast<int>(agents_.size() - guests.size());
  for (int node = 1; node < first_guest; ++node) agents_[node].parent = (node - 1) / fanout;
  for (int node = first_guest; node < std::ssize(agents_); ++node) {
    branches_.adopt(node, guests[node - first_guest]);
    on_ready(node);
  }
  reach_children_of(0);
}

Cluster::~Cluster() = default;

void Cluster::reach_children_of(int parent) {
  for (int node = 1; node < std::ssize(agents_); ++node) {
    if (agents_[node].parent == parent && agents_[node].state == State::unreached) reach(node);
  }
}

void Cluster::reach(int node) {
  Agent& agent = agents_[node];
  agent.state = State::reaching;
  const Login login = login_for(placement_.nodes()[node].host, ssh_);
  if (agent.parent == 0) return branches_.reach(node, login, patience_);
  branches_.send({.kind = Kind::reach, .node = agent.parent, .number = node, .body = encode(login)});
}

void Cluster::on_frame(const Frame& frame) {
  if (frame.node < 1 || frame.node >= std::ssize(agents_)) throw std::runtime_error("it speaks for an unknown host");
  if (frame.kind == Kind::lost) return on_lost(frame);
  State& state = agents_[frame.node].state;
  if (state == State::lost) return;
  if (frame.kind == Kind::ready && state == State::reaching) return on_ready(frame.node);
  if (frame.kind != Kind::prepared || state != State::ready) return on_rank_frame(frame);
  state = State::prepared;
  const auto is_prepared = [](const Agent& agent) { return agent.state == State::prepared; };
  if (std::all_of(agents_.begin() + 1, agents_.end(), is_prepared)) handlers_.on_prepared();
}

void Cluster::on_ready(int node) {
  agents_[node].state = State::ready;
  if (is_ending_) return;
  const Assignment assignment = placement_.assignment_for(node, ticket_);
  separate_errors_ = assignment.separate_errors;
  branches_.send({.kind = Kind::assign, .node = node, .body = encode(assignment)});
  reach_children_of(node);
}

void Cluster::on_rank_frame(const Frame& frame) {
  const auto found = ranks_.find(frame.number);
  if (found == ranks_.end() || placement_.node_of(frame.number) != frame.node ||
      !found->second.lanes.contains(frame.lane)) {
    throw std::runtime_error("it speaks of a rank that it does not have");
  }
  FarRank& rank = found->second;
  if (frame.kind != Kind::ended) return rank.lanes[frame.lane]->take(frame);
  Fields fields(frame.body);
  const Ending ending{fields.take_number(), fields.take()};
  if (rank.on_ending) std::exchange(rank.on_ending, nullptr)(ending);
}

void Cluster::on_lost(const Frame& frame) {
  Agent& agent = agents_[frame.node];
  // Hosts need not be able to log in to each other.
  if (agent.state == State::reaching && std::exchange(agent.parent, 0) != 0 && !is_ending_) return reach(frame.node);
  if (agent.state != State::lost && !is_ending_) {
    const char* what = agent.state == State::prepared ? "lost the host " : "cannot start on the host ";
    handlers_.on_failure(frame.number != 0 ? frame.number : status::failed,
                         text(what, placement_.nodes()[frame.node].host.name, ": ", frame.body));
  }
  abandon(frame.node);
  if (is_dismissed_ && is_gone()) handlers_.on_gone();
}

void Cluster::abandon(int node) {
  if (std::exchange(agents_[node].state, State::lost) == State::lost) return;
  for (int child = node + 1; child < std::ssize(agents_); ++child) {
    if (agents_[child].parent == node) abandon(child);
  }
  for (auto& [number, rank] : ranks_) {
    if (placement_.node_of(number) != node) continue;
    for (const auto& [lane, conduit] : rank.lanes) conduit->take({.kind = Kind::end});
    if (rank.on_ending) std::exchange(rank.on_ending, nullptr)({status::failed, ""});
  }
}

RankStreams Cluster::start(int rank, Children::OnEnding on_ending) {
  const int node = placement_.node_of(rank);
  FarRank& far_rank = ranks_[rank];
  far_rank.on_ending = std::move(on_ending);
  branches_.send({.kind = Kind::start, .node = node, .number = rank});
  const auto open = [&](Lane lane) -> ConduitPtr {
    return far_rank.lanes[lane] = std::make_shared<FarConduit>(branches_, node, rank, lane);
  };
  if (rank == 0) forward_input(open(Lane::in));
  return {open(Lane::channel), open(Lane::out), separate_errors_ ? open(Lane::err) : nullptr, nullptr};
}

void Cluster::forward_input(const ConduitPtr& to) {
  input_ = standard_streams(io_);
  input_->listen([this, to](std::string_view bytes) { to->write(std::string(bytes), [this] { input_->read(); }); },
                 [to] { to->close(); });
  input_->read();
}

void Cluster::tell_all(Frame frame) {
  for (frame.node = 1; frame.node < std::ssize(agents_); ++frame.node) branches_.send(frame);
}

void Cluster::interrupt(const Ending& ending) { tell_all({.kind = Kind::interrupt, .number = ending.status}); }

void Cluster::kill_all() {
  is_ending_ = true;
  tell_all({.kind = Kind::kill});
  cut_off_later();
}

void Cluster::dismiss(int status, const std::string& reason) {
  if (std::exchange(is_dismissed_, true)) return;
  is_ending_ = true;
  branches_.dismiss_all({.kind = Kind::leave, .number = status, .body = reason});
  cut_off_later();
}

void Cluster::cut_off_later() {
  timer_.expires_after(time_to_obey);
  timer_.async_wait([this](std::error_code replaced) {
    if (!replaced) branches_.cut_all("it did not end its ranks");
  });
}

}  // namespace weft::launch
