#include "sim/endpoint.hpp"

#include <optional>
#include <stdexcept>

#include "platform/text.hpp"

namespace weft::sim {
namespace {

constexpr int packets_per_poll = 256;

// A program that computes for longer between two polls is working, not waiting.
constexpr Time real_work = std::chrono::microseconds(5);

// What a packet takes of its window: the memory that it ties up.
std::uint64_t weight(std::uint64_t bytes) { return bytes + 128; }

// Wide enough never to slow a stream whose receiver keeps up, and no wider, since a small packet may have to queue
// behind all of it.
std::uint64_t window_for(const Network& network, const Path& path) {
  const std::uint64_t size = network.packet_size;
  const Time pace = std::max(
      {Time(1), path.send_overhead.at(size), path.gap.at(size), path.wire_time(size), path.receive_overhead.at(size)});
  const Time round_trip = path.one_way(size) + path.one_way(0) + 8 * network.switch_latency;
  const auto packets = static_cast<std::uint64_t>(std::min<std::int64_t>(round_trip / pace, 4096)) * 3 / 2 + 4;
  return std::max(packets, network.eager_limit / size + 2) * weight(size);
}

std::string who_waits(int waiting, int ranks) {
  if (ranks == 1) return "the only rank is waiting";
  if (waiting == ranks) return text("all ", ranks, " ranks are waiting");
  return text(waiting, " of ", ranks, " ranks ", waiting == 1 ? "is" : "are", " waiting, the rest have ended,");
}

}  // namespace

// Keeps the time spent in the simulator off the rank's clock.
class Endpoint::Visit {
 public:
  explicit Visit(Endpoint& endpoint) : endpoint_(endpoint) { endpoint_.enter(); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { endpoint_.leave(); }

 private:
  Endpoint& endpoint_;
};

Endpoint::Endpoint(std::unique_ptr<Host> host, int rank)
    : host_(std::move(host)),
      rank_(rank),
      model_(host_->world().model),
      engine_(host_->world().engine),
      totals_(host_->world().seats[rank].totals),
      node_window_(window_for(model_.network, model_.network.within_node)),
      network_window_(window_for(model_.network, model_.network.between_nodes)) {
  host_->start_computing(clock_);
}

void Endpoint::enter() {
  if (depth_++ != 0) return;
  const Time computed = host_->stop_computing();
  clock_ += computed;
  totals_.computing += computed;
  if (computed > real_work) idle_step_.reset();
}

void Endpoint::leave() {
  if (--depth_ == 0) host_->start_computing(clock_);
}

template <class Action>
void Endpoint::take_turn(Action action) {
  try {
    host_->begin_turn();
    engine_.reach(rank_, clock_);
    // The host may have moved the clock on while the rank computed, and others have relied on that.
    clock_ = std::max(clock_, engine_.clock(rank_));
    action();
    host_->end_turn();
  } catch (...) {
    host_->abandon_turn();
    throw;
  }
  clock_ = std::max(clock_, engine_.clock(rank_));
}

void Endpoint::spend(Time overhead) {
  clock_ += overhead;
  totals_.communicating += overhead;
  idle_step_.reset();
  clock_tick_.reset();
}

std::byte* Endpoint::reserve(int destination, std::size_t bytes) {
  if (flows_[destination].in_flight + weight(bytes) > window(destination)) return nullptr;
  // The visit lasts until commit(): filling the packet is part of the modelled overhead.
  enter();
  reserved_ = {.source = rank_, .destination = destination, .size = bytes};
  take_turn([&] { reserved_.body = engine_.arena().allocate(bytes); });
  return &engine_.arena().at<std::byte>(reserved_.body);
}

// The latency comes before the links. That is the same to a lone packet, and lets ranks run further ahead.
void Endpoint::commit(const Label& label) {
  const std::uint64_t size = reserved_.size;
  const Path& path = model_.path(rank_, reserved_.destination);
  Time& next_start = model_.share_node(rank_, reserved_.destination) ? next_node_start_ : next_network_start_;
  reserved_.label = label;
  flows_[reserved_.destination].in_flight += weight(size);
  ++totals_.packets;
  totals_.bytes += size;
  take_turn([&] {
    const Time earliest = std::max(next_start, clock_ + engine_.lookahead());
    spend(path.send_overhead.at(size));
    const Time start = std::max(earliest, clock_ + path.latency.at(size));
    next_start = start + path.gap.at(size);
    engine_.send(reserved_, start);
    engine_.reach(rank_, clock_);
  });
  leave();
}

bool Endpoint::poll(Receiver& receiver) {
  const Visit visit(*this);
  take_turn([&] { engine_.catch_up(rank_); });
  // Overheads move the clock on from here, but what arrives meanwhile is not certain yet.
  const Time certain = clock_;
  int count = 0;
  for (; count < packets_per_poll; ++count) {
    std::optional<Packet> packet;
    take_turn([&] { packet = engine_.receive(rank_, certain); });
    if (!packet) break;
    if (packet->credit != 0) {
      flows_[packet->source].in_flight -= packet->credit;
    } else {
      accept(*packet, receiver);
    }
  }
  return count != 0;
}

void Endpoint::accept(const Packet& packet, Receiver& receiver) {
  const Path& path = model_.path(packet.source, rank_);
  spend(path.receive_overhead.at(packet.size));
  receiver.receive(packet.source, packet.label, &engine_.arena().at<std::byte>(packet.body));

  std::uint64_t& taken = flows_[packet.source].taken;
  taken += weight(packet.size);
  take_turn([&] {
    engine_.release_body(packet);
    if (taken < window(packet.source) / 4) return;
    engine_.send({.source = rank_, .destination = packet.source, .credit = std::exchange(taken, 0)},
                 clock_ + std::max(engine_.lookahead(), path.latency.at(0)));
  });
}

void Endpoint::sleep() {
  const Visit visit(*this);
  take_turn([&] { engine_.listen(rank_, never); });
  if (engine_.is_deadlocked(rank_)) {
    throw std::runtime_error(
        text("deadlock: ", who_waits(engine_.unfinished_ranks(), model_.ranks), " and no message is on its way"));
  }
}

void Endpoint::idle() {
  const Visit visit(*this);
  take_turn([&] { engine_.listen(rank_, clock_ + idle_step_.next()); });
}

Time Endpoint::now() {
  const Visit visit(*this);
  // Nothing else would end a loop that waits for the clock.
  if (!model_.computing_counts) clock_ += clock_tick_.next();
  take_turn([] {});
  return clock_;
}

void Endpoint::close() {
  const Visit visit(*this);
  take_turn([&] { engine_.step_away(rank_); });
  host_->leave();
}

void Endpoint::reopen() {
  const Visit visit(*this);
  take_turn([&] { engine_.come_back(rank_, clock_); });
}

}  // namespace weft::sim
