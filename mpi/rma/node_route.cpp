// One-sided communication among the ranks of a node, which never waits for a target.
//
// Memory that the library has given out is mapped. The program's own memory is read and written through the system,
// which takes over a microsecond. A target that is waiting in MPI is quicker, so each short access is first offered
// to it, and taken back if it does not answer at once.
#include <mutex>

#include "mpi/datatype/scratch.hpp"
#include "mpi/gpu/locate.hpp"
#include "mpi/rma/gpu_memory.hpp"
#include "mpi/rma/offer.hpp"
#include "mpi/rma/waiting.hpp"
#include "mpi/rma/window.hpp"
#include "mpi/rma/wire.hpp"

namespace weft::rma {
namespace {

constexpr std::size_t staged_bytes = std::size_t{64} << 10;
constexpr std::size_t longest_offered_run = std::size_t{4} << 10;
constexpr std::size_t shortest_shared_run = std::size_t{32} << 10;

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
  explicit PrivateMemory(Target& target) : target_(target) {}

  void read(const Piece& piece, std::byte* to) const override {
    require(target_.private_memory().gather(to, runs_of(piece)));
  }
  void write(const Piece& piece, const std::byte* from) const override {
    require(target_.private_memory().scatter(from, runs_of(piece)));
  }

  void read_attached() const {
    Seat& seat = *target_.seat;
    if (seat.attached_version.load() == target_.attached_version) return;
    const std::scoped_lock guard(seat.updating);
    std::vector<Spans::Span>& spans = target_.attached.sorted;
    spans.resize(seat.attached_count);
    require(spans.empty() ||
            target_.private_memory().read(std::as_writable_bytes(std::span(spans)), seat.attached_address));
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
    const bool is_run = access.source.is_contiguous() && access.result.is_contiguous() && access.remote.is_contiguous();
    const bool is_offered = window_.offer_words != nullptr &&
                            (verb.is_atomic() || access.bytes <= longest_offered_run * runs_in(access.remote));
    const auto access_piece = [&](const Piece& piece, std::byte* source, std::byte* result) {
      if (is_offered) {
        Offer offer(window_, target);
        offer.make(command_for(Say::offer, verb, true), piece, {source, verb.source_bytes(piece.bytes)},
                   {result, verb.fetches() ? piece.bytes : 0});
        if (offer.is_taken()) return;
      }
      const Updating updating(verb.is_atomic() ? target.seat : nullptr, window_.seats);
      perform(verb, memory, piece, source, result, process_.pool);
    };
    if (is_run && access.bytes <= longest_offered_run) {
      return slice(access.remote, access.bytes, {},
                   [&](const Piece& piece) { access_piece(piece, access.source.start(), access.result.start()); });
    }
    if (is_run && !verb.is_atomic()) return share_copy(target, access, memory);
    const PieceLimits limits = is_offered ? packet_limits(process_.device->traits(), access.remote, verb)
                                          : PieceLimits{.bytes = staged_bytes, .unit = verb.element_bytes};
    for_each_staged(process_.pool, access, limits, access_piece);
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
  // For one run on all sides, of more than a packet is good for. Each end copies half.
  void share_copy(Target& target, const Access& access, const PrivateMemory& memory) {
    const Verb& verb = access.verb;
    std::byte* const local = verb.fetches() ? access.result.start() : access.source.start();
    const auto copy = [&](const Piece& piece) {
      perform(verb, memory, piece, local + piece.skip, local + piece.skip, process_.pool);
    };
    slice(access.remote, access.bytes, {}, [&](const Piece& piece) {
      if (piece.bytes < shortest_shared_run || window_.offer_words == nullptr) return copy(piece);
      const auto half = static_cast<std::uint32_t>(piece.bytes / 2 / cache_line * cache_line);
      const Segment front{piece.segments[0].offset, 0, 1, half};
      const Segment back{front.offset + half, 0, 1, piece.segments[0].bytes - half};
      const Piece theirs{{&back, 1}, piece.skip + half, back.bytes};
      Offer offer(window_, target);
      const Little<std::uint64_t> address = reinterpret_cast<std::uintptr_t>(local + theirs.skip);
      offer.make(command_for(Say::copy_offer, verb, true), theirs, Buffer::of(address).region(0, sizeof address), {});
      copy({{&front, 1}, piece.skip, half});
      if (!offer.is_taken()) copy(theirs);
    });
  }

  Window& window_;
  Process& process_;
};

}  // namespace

void access_mapped(Window& window, const Target& target, std::byte* base, const Access& access) {
  if (window.is_dynamic()) require_covered(window, target, window.exposed, access);
  const Verb& verb = access.verb;
  if (!verb.is_atomic()) {
    const std::byte* const start = displaced(base, reinterpret_cast<std::ptrdiff_t>(access.remote.base()));
    Datatype& type = *access.remote.type();
    const Buffer there(start, access.remote.count(), type,
                       window.is_on_node ? nullptr : gpu_of(window.process, start, 1, &type));
    return verb.fetches() ? copy(there, 0, access.result, 0, access.bytes)
                          : copy(access.source, 0, there, 0, access.bytes);
  }
  const MappedMemory memory(base);
  Pool& pool = window.process.pool;
  for_each_staged(
      pool, access, {.bytes = staged_bytes, .unit = verb.element_bytes},
      [&](const Piece& piece, const std::byte* source, std::byte* result) {
        if (!window.is_on_node) return perform_at_home(window, verb, piece, source, result);
        std::byte* const run = target.seat != nullptr ? memory.address_of(piece) : nullptr;
        if (run != nullptr &&
            try_processor_atomic(verb, {*window.own_seat, *target.seat, run, source, result}, piece.bytes)) {
          return;
        }
        const Updating updating(target.seat, window.seats);
        perform(verb, memory, piece, source, result, pool);
      });
}

std::unique_ptr<Route> make_node_route(Window& window) { return std::make_unique<NodeRoute>(window); }

}  // namespace weft::rma
