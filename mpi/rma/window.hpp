// A window: this rank's memory in it, its epochs, and the targets that it has had to do with.
#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "mpi/core/process.hpp"
#include "mpi/rma/route.hpp"
#include "platform/round_up.hpp"

namespace weft {

class Window : public Object {
 public:
  // After a fence, it is the first access that opens an epoch.
  enum class Epoch : std::uint8_t { none, after_fence, fence, start, lock, lock_all };

  struct Waiter {
    int rank;
    rma::Ticket ticket;
  };

  Window(Comm& parent, int its_flavor);

  std::uint64_t id() const { return comm->context.point_to_point(); }
  bool is_dynamic() const { return flavor == MPI_WIN_FLAVOR_DYNAMIC; }
  bool is_passive() const { return epoch >= Epoch::lock; }

  // The entry for that rank if it is cheap to find, or else one for another rank or for none.
  WEFT_INLINE rma::Target& likely_target(int other) const { return *recent_[static_cast<unsigned>(other) & mask_]; }
  WEFT_INLINE rma::Target* known_target(int other) {
    rma::Target& likely = likely_target(other);
    return likely.rank == other ? &likely : look_up(other);
  }
  // May wait for the rank to describe itself.
  WEFT_INLINE rma::Target& target(int other) {
    rma::Target* known = known_target(other);
    return known != nullptr ? *known : meet(other);
  }

  WEFT_INLINE Kernel kernel_for(Operator what, Element element) {
    if (what != recent_operator_ || element != recent_element_) [[unlikely]] {
      recent_kernel_ = find_kernel(recent_operator_ = what, recent_element_ = element);
    }
    return recent_kernel_;
  }

  // Keeps an error that a target found for the request of its access, or else for the next call that synchronises.
  void note_failure(Request* request, const Error& error);
  void throw_if_failed() {
    if (failure_) throw Error(*std::exchange(failure_, nullptr));
  }

  // The word by which `origin` and `target` settle which of them does an access.
  std::atomic<std::uint32_t>& offer_word(int target, int origin) const {
    return offer_words[target * offer_row(size) + origin];
  }
  static std::size_t offer_row(int ranks) { return round_up(ranks, rma::line_pair / sizeof(std::uint32_t)); }

  Process& process;
  const Ref<Comm> comm;  // the window's own
  const int rank;
  const int size;
  const int flavor;

  Epoch epoch = Epoch::none;
  std::uint64_t epoch_number = 1;
  bool is_on_node = false;  // whether it takes the node's route
  bool has_stored = false;  // by plain stores, since the last flush
  int flushes_before_poll = 1;
  rma::Seat* own_seat = nullptr;
  std::unique_ptr<rma::Route> route;
  std::vector<rma::Target*> busy;    // those that may have accesses under way
  std::vector<rma::Target*> opened;  // by MPI_Win_start, or locked within MPI_Win_lock_all
  int locks_held = 0;
  bool locks_on_access = false;
  bool has_read_itself = false;  // since it last gave way
  bool is_posted = false;
  std::vector<std::unique_ptr<Request>> completions;  // of the origins that it is posted to

  std::byte* base = nullptr;
  std::vector<std::byte*> allocated;  // what goes back to the heap with the window
  std::vector<RemoteKey> registered;
  rma::Heap::View shared_memory;
  rma::Spans exposed;
  rma::Description own;
  std::vector<rma::Description> descriptions;           // of all ranks, or in a large window of none
  std::unordered_map<int, rma::Description> described;  // by the ranks that were asked instead
  std::uint64_t proof = 0;
  rma::Heap::View seat_memory;
  std::span<rma::Seat> seats;
  std::atomic<std::uint32_t>* offer_words = nullptr;  // null if origins do all the work
  rma::LockWords lock_words;                          // unless the seat has them
  std::vector<Waiter> waiters;                        // who have asked for those by message

  // A program gets pointers to these.
  struct {
    MPI_Aint size;
    int unit;
    int flavor;
    int model;
  } shown{};
  Ref<Errhandler> errhandler;
  Ref<Info> hints;
  std::string name;
  Attributes attributes;

 private:
  rma::Target* look_up(int other);
  rma::Target& meet(int other);

  unsigned mask_;
  std::vector<rma::Target*> recent_;
  std::unordered_map<int, rma::Target> targets_;
  Operator recent_operator_ = Operator::user;
  Element recent_element_;
  Kernel recent_kernel_ = nullptr;
  std::unique_ptr<Error> failure_;
};

namespace rma {

// For an access that its target has not exposed.
Error range_error(const Window& window, int rank);

}  // namespace rma
}  // namespace weft
