#include "mpi/record/recorder.hpp"

#include <algorithm>
#include <utility>

#include "mpi/comm/context.hpp"
#include "platform/environment.hpp"
#include "platform/frames.hpp"
#include "sim/program_time.hpp"

namespace weft {
namespace {

using journal::Kind;

journal::Purpose purpose_of(const Envelope& envelope) {
  const bool is_collective = envelope.context == Context::from_bits(envelope.context).collective();
  return is_collective ? journal::Purpose::collective : journal::Purpose::point_to_point;
}

// One place can call several functions, through a pointer.
std::uint64_t key_of(const Call& call) {
  std::uint64_t key = 0;
  const auto mix = [&](const void* address) {
    key = (key + reinterpret_cast<std::uintptr_t>(address)) * 0x9e3779b97f4a7c15;
  };
  mix(call.name);
  mix(call.site);
  if (call.site == nullptr) {
    const void* room[10];
    std::ranges::for_each(capture_stack(room), mix);
  }
  return key;
}

}  // namespace

Ref<Recorder> Recorder::start(Process& process) {
  if (!environment_variable(journal::variable)) return nullptr;
  const sim::Aside aside;
  // Ranks that are fibers share one mapping, as a process can have only so many. It lasts for calls from exit handlers.
  static const auto& journal = *new std::optional(journal::Journal::open(process.bootstrap->node_memory()));
  return journal ? make_ref<Recorder>(process, *journal) : nullptr;
}

Recorder::Recorder(Process& process, const journal::Journal& journal)
    : process_(process),
      journal_(journal),
      self_(process.self()),
      is_simulated_(process.device->traits().simulated),
      own_(journal.ranks()[self_.rank]),
      diary_(journal, self_.rank) {
  read_clock();
  own_.begin = own_.latest = now_;
  own_.has_started = own_.is_running = true;
}

// Accounts for the time since the last reading.
void Recorder::read_clock() {
  const Time before = now_;
  Time busy = 0;
  if (is_simulated_) {
    const sim::Account account = sim::own_account();
    now_ = std::max(now_, account.clock.count());
    const Time computed = account.computing.count() - std::exchange(simulated_computing_, account.computing.count());
    busy = account.communicating.count() - std::exchange(simulated_communicating_, account.communicating.count());
    if (!is_idle_) busy += computed;
  } else {
    now_ = journal_.real_time();
    if (!is_idle_) return;
  }
  const Time waited = std::min(now_ - before - busy, now_ - before);
  if (waited <= 0 || open_.empty()) return;
  if (stretch_.waited == 0) stretch_.first_wait = now_ - waited;
  stretch_.waited += waited;
  has_waited_ = true;
}

journal::Tally& Recorder::tally_for(const Call& call) {
  journal::Tally*& tally = tallies_[key_of(call)];
  if (tally != nullptr) return *tally;
  const std::uint32_t site = journal_.site_for(call.name, place_of(call.site));
  tally = site != 0 ? journal_.take_tally() : nullptr;
  if (tally == nullptr) return *(tally = &unlisted_);
  tally->rank = self_.rank;
  tally->site = site;
  return *tally;
}

void Recorder::end_span() {
  const Stretch stretch = std::exchange(stretch_, {});
  if (!open_.empty()) {
    OpenCall& call = open_.back();
    journal::Span span{};
    span.begin = own_.latest;
    span.end = now_;
    span.inside = span.end - span.begin;
    span.waited = stretch.waited;
    span.calls = std::exchange(call.is_counted, true) ? 0 : 1;
    span.site = call.tally->site;
    if (span.waited > 0 && span.waited < span.inside) {
      span.lead = static_cast<int>(journal::Span::whole_lead * static_cast<double>(stretch.first_wait - span.begin) /
                                   static_cast<double>(span.inside - span.waited));
    }
    diary_.add(span, span.waited > 0 && !stretch.is_eventful);
    journal::Cost& cost = call.tally->cost;
    cost.calls += span.calls;
    cost.inside += span.inside;
    cost.waited += span.waited;
    own_.inside += span.inside;
    own_.waited += span.waited;
  }
  own_.latest = now_;
}

void Recorder::publish_open_calls() {
  const std::size_t count = std::min(open_.size(), own_.open.size());
  std::ranges::transform(std::span(open_).last(count), own_.open.begin(),
                         [](const OpenCall& call) { return journal::OpenCall{call.begin, call.tally->site}; });
  own_.open_calls = static_cast<std::uint8_t>(count);
}

void Recorder::enter() {
  const sim::Aside aside;
  journal::Tally& tally = tally_for(process_.lock.call);
  read_clock();
  if (now_ - own_.latest > Diary::polling_gap) has_waited_ = false;
  is_idle_ = is_polling_ = false;
  end_span();
  open_.push_back({std::this_thread::get_id(), &tally, now_});
  publish_open_calls();
}

void Recorder::leave() {
  const sim::Aside aside;
  const auto call = std::ranges::find(open_.rbegin(), open_.rend(), std::this_thread::get_id(), &OpenCall::thread);
  if (call == open_.rend()) return;
  read_clock();
  end_span();
  open_.erase(call.base() - 1);
  publish_open_calls();
  // A call that has let another thread in has been waiting.
  is_idle_ = !open_.empty() && open_.back().thread != std::this_thread::get_id();
}

void Recorder::set_running(bool is_running) {
  own_.is_running = is_running;
  if (!open_.empty()) return;
  read_clock();
  end_span();
}

void Recorder::before_poll() {
  read_clock();
  is_idle_ = false;
  is_polling_ = true;
}

void Recorder::after_poll(bool happened) {
  is_polling_ = false;
  is_idle_ = !happened;
  if (!happened) return;
  has_waited_ = false;
  stretch_.is_eventful = true;
}

void Recorder::count_traffic(PeerId from, PeerId to, journal::Purpose purpose, std::size_t bytes) {
  if (!open_.empty()) open_.back().tally->cost.bytes += static_cast<std::int64_t>(bytes);
  if (from.job != to.job) return;
  const int group = journal_.ranks_per_group();
  journal::Traffic& traffic = journal_.traffic(from.rank / group, to.rank / group, purpose);
  traffic.messages.fetch_add(1, std::memory_order_relaxed);
  traffic.bytes.fetch_add(static_cast<std::int64_t>(bytes), std::memory_order_relaxed);
}

// All that one poll finds has arrived by its start.
void Recorder::note(Kind kind, PeerId peer, const Envelope& envelope, std::size_t bytes) {
  const sim::Aside aside;
  if (!is_polling_) read_clock();
  is_idle_ = false;
  stretch_.is_eventful = true;
  if (peer.job != self_.job) return;
  diary_.add(kind, purpose_of(envelope),
             {now_, envelope.context, static_cast<std::int64_t>(bytes), peer.rank, envelope.tag});
}

void Recorder::note_send(Kind kind, PeerId to, const Envelope& envelope, std::size_t bytes) {
  const sim::Aside aside;
  note(kind, to, envelope, bytes);
  count_traffic(self_, to, purpose_of(envelope), bytes);
}

void Recorder::on_send(const Send& send) {
  const std::size_t bytes = send.buffer.bytes();
  const bool awaits_match = send.mode == SendMode::synchronous || bytes > process_.device->traits().eager_limit;
  note_send(awaits_match ? Kind::send_and_await_match : Kind::send, send.peer.link.peer(), send.envelope, bytes);
}

void Recorder::on_broadcast(const Peer& to, const Envelope& envelope, std::size_t bytes) {
  note_send(Kind::send, to.link.peer(), envelope, bytes);
}

void Recorder::on_match(const Peer& from, const Envelope& envelope, std::size_t bytes) {
  note(is_polling_ && has_waited_ ? Kind::awaited_match : Kind::match, from.link.peer(), envelope, bytes);
}

void Recorder::on_access(PeerId target, std::size_t bytes_out, std::size_t bytes_in) {
  const sim::Aside aside;
  stretch_.is_eventful = true;
  if (bytes_out > 0) count_traffic(self_, target, journal::Purpose::one_sided, bytes_out);
  if (bytes_in > 0) count_traffic(target, self_, journal::Purpose::one_sided, bytes_in);
}

void Recorder::on_meeting(std::uint64_t context, int tag) {
  meeting_ = {context, 0, tag};
  note(Kind::meeting, self_, meeting_, 0);
}

void Recorder::before_awaiting_member() {
  read_clock();
  is_idle_ = true;
}

void Recorder::after_awaiting_member(PeerId member) {
  note(Kind::awaited_meeting, member, meeting_, 0);
  has_waited_ = false;
}

}  // namespace weft
