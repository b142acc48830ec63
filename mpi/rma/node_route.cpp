// One-sided communication among the ranks of a node, which never waits for a target.
//
// Memory that the library has given out is mapped. The program's own memory is read and written through the system,
// which takes over a microsecond. A target that is waiting in MPI is quicker, so each short access is first offered
// to it, and taken back if it does not answer at once.
#include <chrono>
#include <mutex>

#include "mpi/datatype/scratch.hpp"
#include "mpi/rma/waiting.hpp"
#include "mpi/rma/window.hpp"
#include "mpi/rma/wire.hpp"

namespace weft::rma {
namespace {

constexpr std::size_t staged_bytes = std::size_t{64} << 10;
constexpr std::size_t longest_offered_run = std::size_t{4} << 10;
constexpr std::chrono::microseconds patience{3};

// Calls visit(piece, source, result) with both in packed form.
template <class Visit>
void for_each_staged(Pool& pool, const Access& access, const PieceLimits& limits, Visit visit) {
  const Verb& verb = access.verb;
  slice(access.remote, access.bytes, limits, [&](const Piece& piece) {
    const auto place = [&](const Buffer& buffer, Scratch& stage) {
      if (buffer.is_contiguous()) return buffer.start() + piece.skip;
      stage = Scratch(pool, piece.bytes);
      return stage.buffer().start();
    };
    Scratch source_stage;
    Scratch result_stage;
    std::byte* const source = verb.writes() ? place(access.source, source_stage) : nullptr;
    std::byte* const result = verb.fetches() ? place(access.result, result_stage) : nullptr;
    if (verb.writes() && !access.source.is_contiguous()) access.source.pack(piece.skip, source, piece.bytes);
    visit(piece, source, result);
    if (verb.fetches() && !access.result.is_contiguous()) access.result.unpack(piece.skip, result, piece.bytes);
  });
}

void require_covered(const Window& window, const Target& target, const Spans& spans, const Access& access) {
  slice(access.remote, access.bytes, {}, [&](const Piece& piece) {
    if (!spans.covers(piece)) throw range_error(window, target.rank);
  });
}

class PrivateMemory final : public Memory {
 public:
  explicit PrivateMemory(Target& target) : target_(target) {
    if (!target.foreign) target.foreign.emplace(target.description.process);
    foreign_ = &*target.foreign;
  }

  void read(const Piece& piece, std::byte* to) const override { require(foreign_->gather(to, runs_of(piece))); }
  void write(const Piece& piece, const std::byte* from) const override {
    require(foreign_->scatter(from, runs_of(piece)));
  }

  void read_attached() const {
    Seat& seat = *target_.seat;
    if (seat.attached_version.load() == target_.attached_version) return;
    const std::scoped_lock guard(seat.updating);
    std::vector<Spans::Span>& spans = target_.attached.sorted;
    spans.resize(seat.attached_count);
    require(spans.empty() || foreign_->read(std::as_writable_bytes(std::span(spans)), seat.attached_address));
    target_.attached_version = seat.attached_version;
  }

 private:
  std::vector<ForeignMemory::Run> runs_of(const Piece& piece) const {
    std::vector<ForeignMemory::Run> runs;
    piece.for_each_run([&](std::uint64_t offset, std::size_t bytes) {
      runs.push_back({target_.description.address + offset, bytes});
    });
    return runs;
  }

  void require(bool has_copied) const {
    if (has_copied) return;
    fail(MPI_ERR_BUFFER, "the system could not copy between this rank's buffer and the window of rank ", target_.rank,
         "; has either been freed?");
  }

  Target& target_;
  const ForeignMemory* foreign_;
};

class NodeRoute final : public Route {
 public:
  explicit NodeRoute(Window& window) : window_(window), process_(window.process) {}

  void start(Target& target, const Access& access) override {
    if (target.mapped != nullptr || target.rank == window_.rank) {
      return access_mapped(window_, target, target.mapped, access);
    }
    const PrivateMemory memory(target);
    if (window_.is_dynamic()) {
      memory.read_attached();
      require_covered(window_, target, target.attached, access);
    }
    const Verb& verb = access.verb;
    const bool is_offered = window_.offer_words != nullptr &&
                            (verb.is_atomic() || access.bytes <= longest_offered_run * runs_in(access.remote));
    PieceLimits limits{.bytes = staged_bytes, .unit = verb.element_bytes};
    if (is_offered) {
      limits = packet_limits(process_.device->traits(), access.remote, verb);
    } else if (!verb.is_atomic() && access.source.is_contiguous() && access.result.is_contiguous() &&
               access.remote.is_contiguous()) {
      limits = {};
    }
    for_each_staged(process_.pool, access, limits, [&](const Piece& piece, const std::byte* source, std::byte* result) {
      if (is_offered && try_offer(target, verb, piece, source, result)) return;
      const Updating updating(verb.is_atomic() ? target.seat : nullptr, window_.seats);
      perform(verb, memory, piece, source, result, process_.pool);
    });
  }

  void lock(Target& target) override {
    LockWords& words = target.seat->lock;
    const Ticket ticket(words, target.lock);
    if (!ticket.try_enter(words)) poll_until(process_, [&] { return ticket.try_enter(words); });
  }

  void unlock(Target& target, LockMode mode) override {
    target.seat->lock.add(LockWord::finished, Ticket::leaving(mode));
  }

 private:
  // Server::take_offer() is the other end. This thread keeps the rank's lock throughout.
  bool try_offer(Target& target, const Verb& verb, const Piece& piece, const std::byte* source, std::byte* result) {
    using enum Target::Offer;
    Messenger& messenger = process_.messenger();
    std::atomic<std::uint32_t>& word = window_.offer_word(target.rank, window_.rank);
    // Until the target has seen the last offer, it is known to be away.
    if (target.offer == withdrawn) messenger.poll();
    if (target.offer == withdrawn) return false;
    if (target.offer == declined) word.store(target.offer_number += 2);
    target.offer = none;

    Link& link = messenger.peer(*window_.comm, target.rank).link;
    const std::size_t source_bytes = verb.source_bytes(piece.bytes);
    const Header header = header_of(window_.id(), window_.rank, command_for(Say::offer, verb, true),
                                    piece.segments.size_bytes() + source_bytes, piece.segments.size());
    std::byte* const body = link.reserve(header.length);
    if (body == nullptr) return false;
    copy_bytes(write_segments(piece, body), source, source_bytes);
    link.commit(header);
    target.offer = open;
    target.offer_result = {result, verb.fetches() ? piece.bytes : 0};

    if (!is_answered_soon(target)) {
      std::uint32_t seen = target.offer_number;
      if (word.compare_exchange_strong(seen, seen + 1) || seen % 2 == 1) target.offer = withdrawn;
      while (target.offer == open) {
        if (!messenger.poll()) yield_core();
      }
    }
    if (target.offer != none) return false;
    target.offer_number += 2;
    return true;
  }

  bool is_answered_soon(const Target& target) {
    using Clock = std::chrono::steady_clock;
    constexpr int polls_between_clocks = 32;
    for (Clock::time_point deadline;;) {
      for (int polls = 0; polls < polls_between_clocks; ++polls) {
        relax();
        process_.messenger().poll();
        if (target.offer != Target::Offer::open) return true;
      }
      const Clock::time_point now = Clock::now();
      if (deadline == Clock::time_point()) deadline = now + patience;
      if (now >= deadline) return false;
    }
  }

  Window& window_;
  Process& process_;
};

}  // namespace

void access_mapped(Window& window, const Target& target, std::byte* base, const Access& access) {
  if (window.is_dynamic()) require_covered(window, target, window.exposed, access);
  const Verb& verb = access.verb;
  if (!verb.is_atomic()) {
    const Buffer there(displaced(base, reinterpret_cast<std::ptrdiff_t>(access.remote.base())), access.remote.count(),
                       *access.remote.type());
    return verb.fetches() ? copy(there, 0, access.result, 0, access.bytes)
                          : copy(access.source, 0, there, 0, access.bytes);
  }
  const MappedMemory memory(base);
  Pool& pool = window.process.pool;
  for_each_staged(pool, access, {.bytes = staged_bytes, .unit = verb.element_bytes},
                  [&](const Piece& piece, const std::byte* source, std::byte* result) {
                    std::byte* const run = target.seat != nullptr ? memory.address_of(piece) : nullptr;
                    if (run != nullptr &&
                        try_processor_atomic(verb, *window.own_seat, *target.seat, run, piece.bytes, source, result)) {
                      return;
                    }
                    const Updating updating(target.seat, window.seats);
                    perform(verb, memory, piece, source, result, pool);
                  });
}

std::unique_ptr<Route> make_node_route(Window& window) { return std::make_unique<NodeRoute>(window); }

}  // namespace weft::rma
