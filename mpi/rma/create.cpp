#include "mpi/rma/create.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "devices/remote_access.hpp"
#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/comm/locality.hpp"
#include "mpi/gpu/locate.hpp"
#include "mpi/rma/epochs.hpp"
#include "mpi/rma/hints.hpp"
#include "mpi/rma/one_sided.hpp"
#include "platform/environment.hpp"

namespace weft {

using namespace rma;

namespace {

// In a larger window that spans nodes, a rank asks for each description on first use.
constexpr int most_described = 1024;
constexpr std::size_t page = 4096;

// What can go wrong on one rank, and so changes the window on all.
using Troubles = std::uint8_t;
constexpr Troubles no_memory = 1;
constexpr Troubles no_foreign_memory = 2;
constexpr Troubles no_adapter = 4;

bool has_shared_memory(const Process& process) {
  return process.device->traits().most_shared > 0 && process.bootstrap->job().ranks_here() > 1;
}
Sharing usual_sharing(const Process& process) { return has_shared_memory(process) ? Sharing::node : Sharing::none; }

bool shares_memory(const Comm& comm) {
  return has_shared_memory(comm.process) && is_on_one_machine(*comm.group, comm.process.bootstrap->job());
}

template <class T>
std::vector<T> gather_all(Comm& comm, T own) {
  std::vector<T> all(comm.size());
  run_collective(comm, allgather, Buffer::of(own), Blocks(Buffer::of(all[0])));
  return all;
}

Troubles of_any_rank(Comm& comm, Troubles own) {
  const Ref<Datatype> type = make_predefined(MPI_BYTE);
  const Ref<Op> op = make_predefined(MPI_BOR);
  const Buffer bits(&own, 1, *type);
  run_collective(comm, allreduce, Reduction{bits, bits, Reducer(*op, *type)});
  return own;
}

std::uint64_t proof_of(const Window& window, int rank) { return window.comm->context.derive(rank).bits(); }

// From another container, the same process id names another process.
bool reaches_private_memory(const Window& window, int rank) {
  const Description& theirs = window.descriptions[rank];
  const ForeignMemory memory(theirs.process);
  std::uint64_t seen = 0;
  const std::span bytes = std::as_writable_bytes(std::span(&seen, 1));
  return memory.read(bytes, theirs.proof_address) && seen == proof_of(window, rank) &&
         memory.write(bytes, theirs.proof_address);
}

bool is_private(const Window& window, const Description& part) {
  return window.is_dynamic() || (part.size > 0 && !part.memory);
}

void release_keys(Window& window) {
  for (RemoteKey& key : std::exchange(window.registered, {})) window.process.device->remote_access()->release(key);
}

// Gives back all that `window` holds, but for the helper.
void dismantle(Window& window) {
  OneSided& state = one_sided(window.process);
  state.server.remove(window);
  release_keys(window);
  for (std::byte* memory : std::exchange(window.allocated, {})) state.heap.free(memory);
}

class Builder {
 public:
  Builder(Comm& comm, int flavor, const Info& hints)
      : comm_(comm),
        process_(comm.process),
        heap_(one_sided(process_).heap),
        made_(make_ref<Window>(comm, flavor)),
        window_(*made_) {
    window_.hints = initial_hints(hints, flavor);
  }

  std::byte* allocate(std::size_t bytes, std::size_t alignment, Sharing sharing) {
    std::byte* const memory = heap_.allocate(bytes, alignment, sharing);
    if (memory == nullptr) troubles_ |= no_memory;
    if (memory != nullptr) window_.allocated.push_back(memory);
    return memory;
  }

  // Rank 0 provides one block, in which the ranks' parts follow each other.
  std::byte* allocate_together(std::size_t bytes, std::size_t alignment) {
    struct Wish {
      std::uint64_t bytes;
      std::uint64_t alignment;
      std::uint64_t node;
    };
    const bool has_gaps = allows_gaps(*window_.hints);
    const std::uint64_t node = Context::named(process_.self().job).derive(node_identity(process_)).bits();
    const std::vector<Wish> wishes = gather_all(comm_, Wish{bytes, has_gaps ? std::max(alignment, page) : 1, node});
    constexpr std::size_t too_much = std::numeric_limits<std::ptrdiff_t>::max() / 2;
    std::size_t total = 0;
    std::size_t own_start = 0;
    for (int rank = 0; rank < comm_.size(); ++rank) {
      if (wishes[rank].node != node) {
        fail(MPI_ERR_RMA_SHARED, "rank ", rank, " is on another node or in another job; see MPI_Comm_split_type");
      }
      total = round_up(total, wishes[rank].alignment);
      if (rank == comm_.rank) own_start = total;
      total = std::min(total + wishes[rank].bytes, too_much);
    }
    if (comm_.size() == 1) return allocate(total, alignment, usual_sharing(process_));
    Locator whole;
    if (comm_.rank == 0) whole = heap_.locate(allocate(total, std::max(alignment, page), Sharing::node), total);
    run_collective(comm_, bcast, Buffer::of(whole), 0);
    if (!whole) return nullptr;
    window_.shared_memory = heap_.map(whole);
    return window_.shared_memory.start + own_start;
  }

  Ref<Window> finish(Region memory, MPI_Aint unit) {
    describe(memory, unit);
    // Only its owner can reach a GPU's memory.
    const bool may_be_on_gpu =
        window_.is_dynamic() ? has_loaded_cuda(process_) : gpu_of(process_, memory.data, memory.size) != nullptr;
    if (may_be_on_gpu) troubles_ |= no_foreign_memory | no_adapter;
    const bool is_on_node = window_.size == 1 || shares_memory(comm_);
    is_on_node ? provide_seats() : register_with_adapter();
    if (is_on_node || window_.size <= most_described || window_.flavor == MPI_WIN_FLAVOR_SHARED) {
      window_.descriptions = gather_all(comm_, window_.own);
    }
    if (is_on_node) take_seat();
    // Others may start as soon as they have agreed.
    one_sided(process_).server.add(window_);
    troubles_ = of_any_rank(comm_, troubles_);
    if ((troubles_ & no_memory) != 0) {
      dismantle(window_);
      fail(MPI_ERR_NO_MEM, "a rank has no memory for its part of the window");
    }
    window_.is_on_node = is_on_node && (troubles_ & no_foreign_memory) == 0;
    if (window_.is_on_node) {
      window_.route = make_node_route(window_);
    } else {
      window_.own_seat = nullptr;
      const bool has_adapter = !is_on_node && (troubles_ & no_adapter) == 0;
      window_.route = has_adapter ? make_adapter_route(window_) : make_message_route(window_);
      one_sided(process_).helper.add_user();
    }
    return made_;
  }

 private:
  void describe(Region memory, MPI_Aint unit) {
    window_.base = memory.data;
    window_.exposed.add({0, memory.size});
    window_.proof = proof_of(window_, window_.rank);
    window_.shown = {static_cast<MPI_Aint>(memory.size),
                     std::in_range<int>(unit) ? static_cast<int>(unit) : MPI_UNDEFINED, window_.flavor,
                     MPI_WIN_UNIFIED};
    Description& own = window_.own;
    own.size = memory.size;
    own.unit = unit;
    own.address = reinterpret_cast<std::uintptr_t>(memory.data);
    own.process = process_id();
    own.proof_address = reinterpret_cast<std::uintptr_t>(&window_.proof);
    if (window_.flavor == MPI_WIN_FLAVOR_SHARED || shares_memory(comm_)) {
      own.memory = heap_.locate(memory.data, memory.size);
    }
  }

  // Without a core for each rank, a target is seldom running when an offer comes.
  bool has_offers() const { return window_.size > 1 && !process_.bootstrap->job().is_crowded(); }

  void provide_seats() {
    if (window_.rank != 0) return;
    const std::size_t words = has_offers() ? window_.size * Window::offer_row(window_.size) : 0;
    const std::size_t bytes = window_.size * sizeof(Seat) + words * sizeof(std::uint32_t);
    std::byte* const memory = allocate(bytes, alignof(Seat), window_.size > 1 ? Sharing::node : Sharing::none);
    if (memory == nullptr) return;
    std::fill_n(memory, bytes, std::byte{});
    window_.seat_memory.start = memory;
    window_.own.seats = heap_.locate(memory, bytes);
  }

  void take_seat() {
    if (const Locator& seats = window_.descriptions[0].seats) window_.seat_memory = heap_.map(seats);
    if (window_.seat_memory.start == nullptr) return;
    window_.seats = {reinterpret_cast<Seat*>(window_.seat_memory.start), static_cast<std::size_t>(window_.size)};
    window_.own_seat = &window_.seats[window_.rank];
    if (has_offers()) {
      window_.offer_words = reinterpret_cast<std::atomic<std::uint32_t>*>(window_.seats.data() + window_.size);
    }
    const auto is_out_of_reach = [this](const Description& part) { return is_private(window_, part); };
    if (window_.size == 1 || std::ranges::none_of(window_.descriptions, is_out_of_reach)) return;
    window_.own_seat->needs_lock = is_out_of_reach(window_.own);
    if (!reaches_private_memory(window_, (window_.rank + 1) % window_.size)) troubles_ |= no_foreign_memory;
  }

  void register_with_adapter() {
    RemoteAccess* const adapter = process_.device->remote_access();
    const auto try_register = [&](Region region, RemoteKey& key) {
      if (region.size == 0) return true;
      const std::optional<RemoteKey> made =
          adapter->register_memory(region, {true, true, adapter->limits().has_atomics});
      if (made) window_.registered.push_back(key = *made);
      return made.has_value();
    };
    const bool is_registered =
        adapter != nullptr && !window_.is_dynamic() && is_one_job(*comm_.group) &&
        adapter->reaches((*comm_.group)[(window_.rank + 1) % window_.size]) &&
        try_register({window_.base, window_.own.size}, window_.own.key) &&
        try_register(Buffer::of(window_.lock_words).region(0, sizeof(LockWords)), window_.own.lock_key);
    if (!is_registered) troubles_ |= no_adapter;
  }

  Comm& comm_;
  Process& process_;
  Heap& heap_;
  const Ref<Window> made_;
  Window& window_;
  Troubles troubles_ = 0;
};

// Origins on the node read the spans out of this rank's memory.
template <class Change>
bool change_attached(Window& window, Change change) {
  if (!window.is_dynamic()) fail(MPI_ERR_RMA_FLAVOR, "the window was not made by MPI_Win_create_dynamic");
  Seat* const seat = window.own_seat;
  if (seat == nullptr) return change();
  const std::scoped_lock guard(seat->updating);
  const bool has_changed = change();
  seat->attached_address = reinterpret_cast<std::uintptr_t>(window.exposed.sorted.data());
  seat->attached_count = window.exposed.sorted.size();
  ++seat->attached_version;
  return has_changed;
}

}  // namespace

void* alloc_mem(Process& process, std::size_t bytes, const Info& hints) {
  void* const memory = one_sided(process).heap.allocate(bytes, alignment_in(hints), usual_sharing(process));
  if (memory == nullptr) fail(MPI_ERR_NO_MEM, "there is no memory for ", bytes, " bytes");
  return memory;
}

void free_mem(Process& process, void* base) {
  if (base == nullptr || one_sided(process).heap.free(base)) return;
  fail(MPI_ERR_BASE, "base did not come from MPI_Alloc_mem, or has been freed");
}

Ref<Window> win_create(Region memory, MPI_Aint unit, const Info& hints, Comm& comm) {
  return Builder(comm, MPI_WIN_FLAVOR_CREATE, hints).finish(memory, unit);
}

Ref<Window> win_allocate(std::size_t bytes, MPI_Aint unit, const Info& hints, Comm& comm, void*& base) {
  Builder builder(comm, MPI_WIN_FLAVOR_ALLOCATE, hints);
  std::byte* const memory = builder.allocate(bytes, alignment_in(hints), usual_sharing(comm.process));
  Ref<Window> window = builder.finish({memory, memory != nullptr ? bytes : 0}, unit);
  base = memory;
  return window;
}

Ref<Window> win_allocate_shared(std::size_t bytes, MPI_Aint unit, const Info& hints, Comm& comm, void*& base) {
  Builder builder(comm, MPI_WIN_FLAVOR_SHARED, hints);
  std::byte* const memory = builder.allocate_together(bytes, alignment_in(hints));
  Ref<Window> window = builder.finish({memory, memory != nullptr ? bytes : 0}, unit);
  base = memory;
  return window;
}

Ref<Window> win_create_dynamic(const Info& hints, Comm& comm) {
  return Builder(comm, MPI_WIN_FLAVOR_DYNAMIC, hints).finish({}, 1);
}

void close_window(Window& window) {
  // Once all are here the seats may be reused, and an offer that was taken back would seem to stand again.
  if (window.is_on_node) one_sided(window.process).server.remove(window);
  run_collective(*window.comm, barrier);
  dismantle(window);
  if (!window.is_on_node) one_sided(window.process).helper.remove_user();
}

void win_free(Process& process, Owned<Window, MPI_Win> window) {
  if (window.object.epoch > Window::Epoch::after_fence || window.object.is_posted) {
    fail(MPI_ERR_RMA_SYNC, "the window is still in an epoch, which ", closing_call(window.object), " must end first");
  }
  delete_attributes(process, window.object);
  close_window(window.object);
  window.free(process.windows);
}

void win_attach(Window& window, Region memory) {
  if (window.is_on_node && gpu_of(window.process, memory.data, memory.size) != nullptr) {
    fail(MPI_ERR_RMA_ATTACH, "the memory is on a GPU, but the window was made before the program's first CUDA call");
  }
  const Spans::Span span{reinterpret_cast<std::uintptr_t>(memory.data), memory.size};
  if (change_attached(window, [&] { return window.exposed.add(span); })) return;
  fail(MPI_ERR_RMA_ATTACH, "the memory overlaps some that is already attached to the window");
}

void win_detach(Window& window, const void* base) {
  if (change_attached(window, [&] { return window.exposed.remove(reinterpret_cast<std::uintptr_t>(base)); })) return;
  fail(MPI_ERR_BASE, "base is not the start of any memory attached to the window");
}

MPI_Aint win_shared_query(Window& window, int rank, MPI_Aint& bytes, void*& base) {
  if (window.is_dynamic()) fail(MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory to ask about");
  if (rank == MPI_PROC_NULL) {
    const auto first = std::ranges::find_if(window.descriptions, [](const Description& part) { return part.size > 0; });
    rank = first != window.descriptions.end() ? static_cast<int>(first - window.descriptions.begin()) : 0;
  }
  const Target& target = window.target(rank);
  // An empty part has an address only as a place among its neighbours.
  base = target.size == 0 && allows_gaps(*window.hints) ? nullptr : target.view.start;
  bytes = base != nullptr ? static_cast<MPI_Aint>(target.size) : 0;
  return static_cast<MPI_Aint>(target.unit);
}

void stop_serving_windows(Process& process) {
  if (process.one_sided) process.one_sided->helper.stop();
}

}  // namespace weft
