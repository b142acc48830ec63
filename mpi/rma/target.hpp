// What an origin knows of one rank of a window, and the accesses to it that are under way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "devices/adi.hpp"
#include "mpi/core/list.hpp"
#include "mpi/p2p/request.hpp"
#include "mpi/rma/heap.hpp"
#include "mpi/rma/seat.hpp"
#include "platform/foreign_memory.hpp"

namespace weft::rma {

// What each rank tells the others of its part of a window.
struct Description {
  Little<std::uint64_t> size = 0;
  Little<std::int64_t> unit = 1;
  Little<std::uint64_t> address = 0;
  Locator memory;
  Locator seats;  // from rank 0
  Little<std::int64_t> process = 0;
  Little<std::uint64_t> proof_address = 0;  // of a word that tells this process from any other with its number
  RemoteKey key;
  RemoteKey lock_key;
};

// Ends when all parts of an access have, and so has the call that starts them.
class AccessRequest final : public Request {
 public:
  void add_part() { ++parts_; }
  void finish_part() {
    if (--parts_ == 0) finish();
  }

 private:
  int parts_ = 1;
};

// One access, with its arguments checked.
struct Access {
  Verb verb;
  Buffer source;
  Buffer result;
  Buffer remote;  // its addresses are offsets in the target's window
  std::size_t bytes = 0;
  AccessRequest* request = nullptr;
};

// A part of an access that ends later. Its result, if it has one, is `bytes` of the packed form from `skip` on.
struct Part : Pooled {
  Part() = default;
  Part(const Access& access, std::size_t its_skip, std::size_t its_bytes)
      : result(access.result),
        type(result.type()),
        skip(its_skip),
        bytes(access.verb.fetches() ? its_bytes : 0),
        request(access.request) {
    if (request != nullptr) request->add_part();
  }
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  Buffer result;
  Ref<Datatype> type;
  std::size_t skip = 0;
  std::size_t bytes = 0;
  AccessRequest* request = nullptr;
  std::uint64_t number = 0;
  ListLinks<Part> links{};
};
using Parts = List<Part, &Part::links>;

struct Target {
  // `is_borrowing` says that the part uses the program's memory until it ends.
  void begin(Parts& parts, Part& part, bool is_borrowing) {
    part.number = ++parts_begun;
    if (is_borrowing) last_borrowing = part.number;
    parts.push_back(part);
  }
  static void end(Parts& parts, Part& part) {
    parts.remove(part);
    if (part.request != nullptr) part.request->finish_part();
    delete &part;
  }
  bool has_ended_up_to(std::uint64_t number) const {
    const auto is_past = [=](const Parts& parts) { return parts.empty() || parts.front()->number > number; };
    return is_past(replies) && is_past(transfers);
  }
  const ForeignMemory& private_memory() { return foreign ? *foreign : foreign.emplace(description.process); }
  bool is_busy() const { return has_unanswered_packets || has_unflushed_puts || !has_ended_up_to(parts_begun); }

  int rank = -1;
  std::uint64_t direct_in = 0;  // the window's epoch in which loads and stores need no further check
  std::byte* mapped = nullptr;  // if the window's route is to use them
  std::uint64_t size = 0;
  std::uint64_t unit = 1;
  std::uint64_t most_displacement = 0;
  Seat* seat = nullptr;
  Description description;
  Heap::View view;

  bool is_open = false;  // by MPI_Win_lock or MPI_Win_start
  LockMode lock = LockMode::none;
  bool is_granted = false;
  std::unique_ptr<Request> post;  // the target's MPI_Win_post, until this rank has waited for it

  Parts replies;    // awaited from the target, in order
  Parts transfers;  // left to an adapter
  std::uint64_t parts_begun = 0;
  std::uint64_t last_borrowing = 0;
  std::size_t awaited_bytes = 0;
  bool is_listed = false;  // among the window's busy targets
  bool has_sent = false;   // since the last flush
  bool has_unanswered_packets = false;
  bool has_unflushed_puts = false;

  // For private memory on this node.
  enum class OfferState : std::uint8_t { none, open, withdrawn, declined };
  std::optional<ForeignMemory> foreign;
  OfferState offer = OfferState::none;
  std::uint32_t offer_number = 0;
  Region offer_result;
  Spans attached;
  std::uint64_t attached_version = 0;
};

}  // namespace weft::rma
