// One-sided communication by an adapter that reads and writes a target's memory by itself.
//
// Its atomics do not exclude a processor's. So the elements that it can change, aligned 8-byte integers, are changed by
// nothing else, not even by their owner, while others may be at them. All other accumulates go as messages.
#include <algorithm>
#include <cstring>
#include <set>

#include "devices/remote_access.hpp"
#include "mpi/datatype/scratch.hpp"
#include "mpi/rma/hints.hpp"
#include "mpi/rma/message_route.hpp"
#include "mpi/rma/one_sided.hpp"

namespace weft::rma {
namespace {

using Word = std::uint64_t;

// Below these, packing runs costs less than an operation for each, or than an entry in a gather list.
constexpr std::size_t shortest_remote_run = 512;
constexpr std::size_t shortest_local_run = 128;
constexpr std::size_t few_runs = 4;
constexpr std::size_t most_atomics = 8;  // that cost less than a message
constexpr std::size_t most_under_way = 1024;

bool has_long_runs(const Buffer& buffer, std::size_t shortest) {
  const std::size_t runs = runs_in(buffer);
  return runs <= few_runs || buffer.bytes() / runs >= shortest;
}

RemoteKey moved(RemoteKey key, std::uint64_t offset) { return {key.address + offset, key.token}; }

std::vector<Region> regions_of(const Buffer& buffer, std::size_t bytes) {
  std::vector<Region> regions;
  slice(buffer, bytes, {}, [&](const Piece& piece) {
    piece.for_each_run([&](std::uint64_t address, std::size_t run) {
      regions.push_back({reinterpret_cast<std::byte*>(address), run});
    });
  });
  return regions;
}

class AdapterRoute final : public MessageRoute {
 public:
  explicit AdapterRoute(Window& window)
      : MessageRoute(window),
        process_(window.process),
        adapter_(*process_.device->remote_access()),
        limits_(adapter_.limits()),
        has_accumulates_(limits_.has_atomics && accumulate_granularity(*window.hints) <= sizeof(Word)) {}

  void start(Target& target, const Access& access) override {
    if (access.verb.is_atomic() ? !is_for_atomics(target, access)
                                : target.rank == window_.rank || !has_long_runs(access.remote, shortest_remote_run)) {
      return MessageRoute::start(target, access);
    }
    if (!access.verb.is_atomic()) return transfer(target, access);
    // Under an exclusive lock there is nobody to exclude, and only this rank's own order to keep.
    if (target.lock == LockMode::exclusive && access.bytes > most_atomics * sizeof(Word)) {
      process_.progress().wait_until([&] { return target.transfers.empty(); });
      sent_words_.insert(target.rank);
      return MessageRoute::start(target, access);
    }
    if (sent_words_.contains(target.rank)) {
      MessageRoute::confirm(target);
      process_.progress().wait_until([&] { return target.replies.empty(); });
      sent_words_.erase(target.rank);
    }
    slice(access.remote, access.bytes, {.unit = sizeof(Word)}, [&](const Piece& piece) {
      std::size_t skip = piece.skip;
      piece.for_each_run([&](std::uint64_t offset, std::size_t bytes) {
        for (std::size_t at = 0; at < bytes; at += sizeof(Word)) update(target, access, offset + at, skip + at);
        skip += bytes;
      });
    });
  }

  void confirm(Target& target) override {
    MessageRoute::confirm(target);
    if (!target.has_unflushed_puts) return;
    Transfer& flush = *new (process_.pool) Transfer(*this, target);
    target.has_unflushed_puts = false;
    issue(flush, [&] { return adapter_.flush(peer_of(target), flush); });
    flush.on_complete();
  }

  void lock(Target& target) override {
    if (!limits_.has_atomics) return MessageRoute::lock(target);
    RemoteWords words{*this, target};
    const Ticket ticket(words, target.lock);
    while (!ticket.try_enter(words)) {
    }
  }

  void unlock(Target& target, LockMode mode) override {
    // An atomic takes effect after the earlier puts, but packets and gets may be on either side of it.
    limits_.has_atomics ? MessageRoute::confirm(target) : confirm(target);
    const auto is_only_put = [](const Part& part) { return static_cast<const Transfer&>(part).is_put; };
    process_.progress().wait_until([&] {
      Part* part = target.transfers.front();
      while (part != nullptr && limits_.has_atomics && is_only_put(*part)) part = Parts::after(*part);
      return part == nullptr && target.replies.empty();
    });
    if (!limits_.has_atomics) return MessageRoute::unlock(target, mode);
    target.has_unflushed_puts = false;
    RemoteWords{*this, target}.add(LockWord::finished, Ticket::leaving(mode));
  }

 private:
  // Some of the adapter's operations. Whoever makes it completes it once more, after issuing them.
  class Transfer : public Part, public Completion {
   public:
    template <class... Arguments>
    Transfer(AdapterRoute& its_route, Target& its_target, const Arguments&... arguments)
        : Part(arguments...), route(its_route), target(its_target) {
      target.begin(target.transfers, *this, sizeof...(arguments) > 0);
      ++route.under_way_;
    }
    ~Transfer() override { --route.under_way_; }

    void on_complete() override {
      if (--operations > 0) return;
      if (bytes > 0 && stage.buffer().bytes() > 0 && !has_failed) copy(stage.buffer(), 0, result, 0, bytes);
      Target::end(target.transfers, *this);
    }
    void on_failure(const std::string& cause) override {
      has_failed = true;
      route.window_.note_failure(request, {MPI_ERR_RMA_RANGE, cause});
      on_complete();
    }

    AdapterRoute& route;
    Target& target;
    Scratch stage;
    int operations = 1;
    bool is_put = false;
    bool has_failed = false;
  };

  // One element of an accumulate. What the adapter has no operation for is a loop of compare-and-swap.
  class Update final : public Transfer, public Stalled {
   public:
    Update(AdapterRoute& its_route, Target& its_target, const Access& access, Word offset, std::size_t its_skip)
        : Transfer(its_route, its_target, access, its_skip, sizeof(Word)), verb_(access.verb), offset_(offset) {
      if (verb_.writes()) access.source.pack(skip, operands_.data(), verb_.source_bytes(sizeof(Word)));
      if (verb_.action == Action::compare_and_swap) std::memcpy(&expected_, &operands_[sizeof(Word)], sizeof(Word));
      if (is_loop()) route.looping_.insert({target.rank, offset_});
    }

    bool resume() override {
      const PeerId peer = route.peer_of(target);
      const RemoteKey word = moved(target.description.key, offset_);
      const bool adds = verb_.action != Action::compare_and_swap && !is_loop();
      // The sum from zero is the addend.
      Word after = expected_;
      Word unused = 0;
      perform(verb_, as_bytes(after), sizeof after, operands_.data(), as_bytes(unused));
      const Result outcome = adds ? route.adapter_.fetch_and_add(peer, word, after, before_, *this)
                                  : route.adapter_.compare_and_swap(peer, word, expected_, after, before_, *this);
      if (outcome == Result::done) on_complete();
      return outcome != Result::retry;
    }

    void on_complete() override {
      if (is_loop() && !has_failed && std::exchange(expected_, before_) != before_) {
        return one_sided(route.process_).server.stall(*this);
      }
      if (is_loop()) route.looping_.erase({target.rank, offset_});
      if (bytes > 0 && !has_failed) result.unpack(skip, as_bytes(before_), bytes);
      Transfer::on_complete();
    }

   private:
    static std::byte* as_bytes(Word& word) { return reinterpret_cast<std::byte*>(&word); }
    bool is_loop() const {
      return verb_.action != Action::compare_and_swap && verb_.writes() && verb_.what != Operator::sum;
    }

    const Verb verb_;
    const Word offset_;
    std::array<std::byte, 2 * sizeof(Word)> operands_{};
    Word expected_ = 0;
    Word before_ = 0;
  };

  // The words of a target's lock. Each operation waits for its answer.
  struct RemoteWords final : Completion {
    RemoteWords(AdapterRoute& its_route, const Target& its_target) : route(its_route), target(its_target) {}

    Word read(LockWord word) { return add(word, 0); }
    Word add(LockWord word, Word addend) {
      return await(
          [&] { return route.adapter_.fetch_and_add(route.peer_of(target), key(word), addend, before, *this); });
    }
    Word compare_and_swap(LockWord word, Word expected, Word desired) {
      return await([&] {
        return route.adapter_.compare_and_swap(route.peer_of(target), key(word), expected, desired, before, *this);
      });
    }

    RemoteKey key(LockWord word) const {
      return moved(target.description.lock_key, static_cast<std::size_t>(word) * sizeof(Word));
    }
    template <class Operation>
    Word await(Operation operation) {
      state = Result::retry;
      route.process_.progress().wait_until([&] {
        if (state == Result::retry) state = operation();
        return state == Result::done;
      });
      return before;
    }
    void on_complete() override { state = Result::done; }

    AdapterRoute& route;
    const Target& target;
    Result state = Result::retry;
    Word before = 0;
  };

  PeerId peer_of(const Target& target) const { return (*window_.comm->group)[target.rank]; }

  template <class Operation>
  void issue(Transfer& transfer, Operation operation) {
    Result state = Result::retry;
    process_.progress().wait_until([&] {
      if (state != Result::retry) return true;
      state = operation();
      if (state == Result::pending) ++transfer.operations;
      return state != Result::retry;
    });
  }

  bool is_for_atomics(const Target& target, const Access& access) const {
    const Verb& verb = access.verb;
    if (!has_accumulates_ || verb.element_bytes != sizeof(Word) || !is_integer(verb.element.family)) return false;
    Word bits = 0;
    slice(access.remote, access.bytes, {.unit = sizeof(Word)}, [&](const Piece& piece) {
      for (const Segment& segment : piece.segments) {
        bits |= (target.description.address + segment.offset) | segment.stride;
      }
    });
    return bits % sizeof(Word) == 0;
  }

  void update(Target& target, const Access& access, Word offset, std::size_t skip) {
    Update* made = nullptr;
    bool is_issued = false;
    process_.progress().wait_until([&] {
      // Accumulates on one word keep their order, so none may start between the turns of a loop.
      if (made == nullptr && under_way_ < most_under_way && !looping_.contains({target.rank, offset})) {
        made = new (process_.pool) Update(*this, target, access, offset, skip);
      }
      return is_issued = is_issued || (made != nullptr && made->resume());
    });
  }

  // One operation for each run at the target, with the origin's side of it as a gather list.
  void transfer(Target& target, const Access& access) {
    process_.progress().wait_until([&] { return under_way_ < most_under_way; });
    const bool is_put = !access.verb.fetches();
    Transfer& transfer = *new (process_.pool) Transfer(*this, target, access, 0, access.bytes);
    transfer.is_put = is_put;
    const Buffer* local = is_put ? &access.source : &access.result;
    if (local->gpu() != nullptr || !has_long_runs(*local, shortest_local_run)) {
      transfer.stage = Scratch(process_.pool, access.bytes);
      if (is_put) copy(*local, transfer.stage.buffer());
      local = &transfer.stage.buffer();
    }
    std::vector<Region> regions = regions_of(*local, access.bytes);
    std::span<Region> rest = regions;
    slice(access.remote, access.bytes, {.bytes = std::min(limits_.most_bytes, PieceLimits().bytes)},
          [&](const Piece& piece) {
            piece.for_each_run([&](Word offset, std::size_t bytes) { transfer_run(transfer, rest, offset, bytes); });
          });
    target.has_unflushed_puts = target.has_unflushed_puts || is_put;
    transfer.on_complete();
  }

  // Takes `bytes` off the front of `rest`.
  void transfer_run(Transfer& transfer, std::span<Region>& rest, Word offset, std::size_t bytes) {
    const PeerId peer = peer_of(transfer.target);
    while (bytes > 0) {
      std::size_t count = 0;
      std::size_t listed = 0;
      while (count < limits_.most_regions && listed < bytes) listed += rest[count++].size;
      const std::size_t excess = listed - std::min(listed, bytes);
      Region& last = rest[count - 1];
      last.size -= excess;
      const RemoteKey key = moved(transfer.target.description.key, offset);
      issue(transfer, [&] {
        return transfer.is_put ? adapter_.put(peer, rest.first(count), key, transfer)
                               : adapter_.get(peer, rest.first(count), key, transfer);
      });
      last = {last.data + last.size, excess};
      rest = rest.subspan(excess > 0 ? count - 1 : count);
      offset += listed - excess;
      bytes -= listed - excess;
    }
  }

  Process& process_;
  RemoteAccess& adapter_;
  const RemoteAccess::Limits limits_;
  const bool has_accumulates_;
  std::size_t under_way_ = 0;
  std::set<int> sent_words_;                // the ranks whose words a message may still be changing
  std::set<std::pair<int, Word>> looping_;  // the ranks and offsets that a loop is working on
};

}  // namespace

std::unique_ptr<Route> make_adapter_route(Window& window) { return std::make_unique<AdapterRoute>(window); }

}  // namespace weft::rma
