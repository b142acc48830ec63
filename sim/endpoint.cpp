#include "sim/endpoint.hpp"

#include <optional>
#include <stdexcept>

#include "platform/text.hpp"
#include "sim/fiber_host.hpp"
#include "sim/program_time.hpp"

namespace weft::sim {
namespace {

constexpr int packets_per_poll = 256;

// A program that computes for longer between two polls is working, not waiting.
constexpr Time real_work = std::chrono::microseconds(5);

}  // namespace

// Keeps the time spent in the simulator off the rank's clock.
class Endpoint::Visit {
 public:
  explicit Visit(Endpoint& endpoint, Caller caller = Caller::library) : endpoint_(endpoint) { endpoint_.enter(caller); }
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
      port_(model_, rank),
      jitter_(host_->world().lobby.jitter, host_->world().lobby.seed, rank),
      clock_(join_program_time(*this, host_->world().lobby)) {
  host_->start_computing(clock_);
}

void Endpoint::enter(Caller caller) {
  if (depth_++ != 0) return;
  caller_ = caller;
  const Time computed = host_->stop_computing();
  if (lookout_) visit_lock_ = keep_lookout_off();
  pass(computed, true);
}

// All time outside MPI goes by here.
void Endpoint::pass(Time time, bool is_computing) {
  if (attendant_ && depth_ == 1 && caller_ == Caller::program) {
    attend_until(clock_ + time);
  } else {
    clock_ += time;
  }
  check_in_range(clock_);
  if (is_computing) totals_.computing += time;
  if (time > real_work) idle_step_.reset();
}

void Endpoint::leave() {
  if (--depth_ != 0) return;
  if (visit_lock_) visit_lock_.unlock();
  host_->start_computing(clock_);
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

// The attendant stands for a thread with a core of its own, so its work neither delays the program nor is charged to
// it.
void Endpoint::attend_until(Time end) {
  const Time communicating = totals_.communicating;
  while (clock_ < end) {
    const Time earliest = clock_;
    take_turn([&] { engine_.listen(rank_, std::max(clock_, end)); });
    // An arrival undoes the host's moving of the clock.
    clock_ = std::max(earliest, engine_.clock(rank_));
    attendant_();
  }
  totals_.communicating = communicating;
}

// A packet for the adapter also ends the wait.
void Endpoint::catch_up() {
  for (bool waits = true; waits;) {
    take_turn([&] {
      if (engine_.adapter_has_packets(rank_)) adapter().serve(clock_);
      engine_.catch_up(rank_);
      waits = engine_.status(rank_) == Engine::Status::catching_up;
    });
  }
}

// For a program that goes on to read its memory.
void Endpoint::show_remote_writes() {
  if (adapter_ && adapter_->is_active()) return catch_up();
  take_turn([] {});
}

Adapter& Endpoint::adapter() {
  if (!adapter_) adapter_ = std::make_unique<Adapter>(host_->world(), rank_, port_, jitter_);
  return *adapter_;
}

std::unique_lock<std::recursive_mutex> Endpoint::keep_lookout_off() {
  return lookout_ ? std::unique_lock(lookout_->rank_is_busy()) : std::unique_lock<std::recursive_mutex>();
}

// What fails here fails again in the rank's own turn, where it can be reported.
bool Endpoint::look_out() try {
  host_->begin_turn();
  host_->follow_computing_ranks();
  const bool has_work = engine_.adapter_has_packets(rank_);
  adapter_->serve(engine_.clock(rank_));
  host_->end_turn();
  return has_work;
} catch (const std::exception&) {
  host_->abandon_turn();
  return false;
}

std::uint64_t Endpoint::expose(std::span<std::byte> memory, unsigned rights) {
  const auto lock = keep_lookout_off();
  const std::uint64_t key = adapter().expose(memory, rights);
  // Nobody waits for memory that can only be read, such as that of a long message.
  if (!lookout_ && host_->allows_lookout() && rights != Adapter::right_to(Adapter::Action::get)) {
    lookout_ = std::make_unique<Lookout>([this] { return look_out(); });
    if (depth_ != 0) visit_lock_ = keep_lookout_off();
  }
  return key;
}

void Endpoint::hide(std::uint64_t key) {
  const auto lock = keep_lookout_off();
  adapter().hide(key);
}

std::optional<std::vector<Adapter::Outcome>> Endpoint::take_adapter_news() {
  const auto lock = keep_lookout_off();
  if (!adapter_ || !adapter_->has_news()) return std::nullopt;
  return adapter_->take_outcomes();
}

void Endpoint::offload(Adapter::Action action, const std::function<void(Adapter&, Time)>& start) {
  const Visit visit(*this);
  spend(Adapter::overhead(model_.network, action));
  take_turn([&] { start(adapter(), clock_); });
}

void Endpoint::set_attendant(std::function<void()> attendant) {
  const Visit visit(*this);
  attendant_ = std::move(attendant);
  take_turn([&] { engine_.set_attended(rank_, attendant_ != nullptr); });
}

void Endpoint::return_from_program() { const Visit visit(*this, Caller::program); }

void Endpoint::spend(Time overhead) {
  clock_ += overhead;
  totals_.communicating += overhead;
  idle_step_.reset();
  clock_tick_.reset();
}

std::byte* Endpoint::reserve(int destination, std::size_t bytes) {
  if (flows_[destination].in_flight + Port::weight(bytes) > port_.window(destination)) return nullptr;
  // The visit lasts until commit(): filling the packet is part of the modelled overhead.
  enter();
  reserved_ = {.source = rank_, .destination = destination, .size = bytes};
  take_turn([&] { reserved_.body = engine_.arena().allocate(bytes); });
  return &engine_.arena().at<std::byte>(reserved_.body);
}

void Endpoint::commit(const Label& label) {
  const std::uint64_t size = reserved_.size;
  reserved_.label = label;
  Flow& flow = flows_[reserved_.destination];
  flow.in_flight += Port::weight(size);
  ++totals_.packets;
  totals_.bytes += size;
  take_turn([&] {
    const Port::Departure departure = port_.send(reserved_, clock_);
    spend(departure.overhead);
    // Jitter lets a packet pass those to other ranks, but never one to the same.
    flow.last_start = std::max(flow.last_start, departure.start + jitter_.next());
    engine_.send(reserved_, flow.last_start);
    engine_.reach(rank_, clock_);
  });
  leave();
}

bool Endpoint::poll(Receiver& receiver) {
  const Visit visit(*this);
  catch_up();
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
  const bool is_broadcast = packet.role == Packet::Role::broadcast;  // which is in no window
  spend(port_.receive_overhead(packet.source, packet.size));
  receiver.receive(packet.source, packet.label, &engine_.arena().at<std::byte>(packet.body));

  std::uint64_t& taken = flows_[packet.source].taken;
  if (!is_broadcast) taken += Port::weight(packet.size);
  take_turn([&] {
    engine_.release_body(packet);
    if (taken < port_.window(packet.source) / 4) return;
    engine_.send({.source = rank_, .destination = packet.source, .credit = std::exchange(taken, 0)},
                 clock_ + port_.credit_delay(packet.source));
  });
}

bool Endpoint::sleep() {
  const Visit visit(*this);
  if (adapter_ && adapter_->has_news()) return true;
  take_turn([&] { engine_.listen(rank_, never); });
  return !engine_.is_deadlocked(rank_);
}

void Endpoint::idle() {
  const Visit visit(*this);
  take_turn([&] { engine_.listen(rank_, clock_ + idle_step_.next()); });
}

Time Endpoint::now() {
  const Visit visit(*this, Caller::program);
  // Nothing else would end a loop that waits for the clock.
  if (!model_.computing_counts) pass(clock_tick_.next(), false);
  show_remote_writes();
  return clock_;
}

Account Endpoint::account() {
  const Visit visit(*this);
  return {clock_, totals_.computing, totals_.communicating};
}

void Endpoint::declare_computing(Time time) {
  const Visit visit(*this, Caller::program);
  pass(from_seconds(to_seconds(time) / model_.speed_of(rank_)), true);
  show_remote_writes();
}

void Endpoint::rest(Time time) {
  const Visit visit(*this, Caller::program);
  pass(time, false);
  catch_up();
  // A sleep of no length waits for nobody, nor does one after MPI has ended.
  yield_to_other_ranks();
}

void Endpoint::close() {
  lookout_.reset();
  const Visit visit(*this);
  attendant_ = nullptr;
  take_turn([&] { engine_.step_away(rank_); });
  host_->leave();
}

void Endpoint::reopen() {
  const Visit visit(*this);
  take_turn([&] { engine_.come_back(rank_, clock_); });
}

}  // namespace weft::sim
