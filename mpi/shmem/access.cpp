// Puts, gets and atomics, as one-sided accesses to the windows of symmetric memory.
#include "mpi/rma/access.hpp"

#include "mpi/datatype/builder.hpp"
#include "mpi/rma/epochs.hpp"
#include "mpi/shmem/state.hpp"

namespace weft::shmem {
namespace {

enum class Direction : bool { out, in };
enum class Over : std::uint8_t { at_quiet, locally, remotely };

WEFT_INLINE int world_pe(const Shmem& state, Call call, int pe) {
  if (call.context == SHMEM_CTX_DEFAULT && pe >= 0 && pe < state.world->size()) [[likely]] {
    return pe;
  }
  const Comm& team = *context_of(state, call.context).team->comm;
  check_pe(team, pe, "pe");
  return (*team.group)[pe].rank;
}

WEFT_INLINE void complete(Window& window, int pe, Over over) {
  if (over == Over::locally) win_flush_local(pe, window);
  if (over == Over::remotely) win_flush(pe, window);
}

// `local` and the items of `remote_type` at `remote` have as many bytes, and not none.
template <Direction Way>
WEFT_INLINE void transfer(const Shmem& state, const Buffer& local, const void* remote, Datatype& remote_type, int pe,
                          Over over) {
  constexpr bool is_out = Way == Direction::out;
  const std::size_t known_bytes = &remote_type == state.byte.get() ? local.bytes() : remote_type.size;
  const Place place = place_of(state, is_out ? "dest" : "source", remote, known_bytes);
  if (local.base() == nullptr) fail(MPI_ERR_BUFFER, is_out ? "source" : "dest", " is a null pointer");
  const Remote there{pe, place.offset, local.count(), &remote_type};
  is_out ? weft::put(local, there, *place.window) : weft::get(local, there, *place.window);
  complete(*place.window, pe, over);
}

template <Direction Way>
WEFT_INLINE void transfer_bytes(Call call, const void* local, const void* remote, std::size_t bytes, int pe,
                                Over over) {
  enter(call, [&](const Shmem& state) {
    const int target = world_pe(state, call, pe);
    if (bytes > 0) transfer<Way>(state, {local, bytes}, remote, *state.byte, target, over);
  });
}

template <Direction Way>
void transfer_strided(Call call, const Strided& data, int pe) {
  enter(call, [&](const Shmem& state) {
    const int target = world_pe(state, call, pe);
    if (data.count == 0) return;
    const Ref<Datatype> dest = spaced(state, data.element_bytes, data.dest_stride);
    const Ref<Datatype> source = spaced(state, data.element_bytes, data.source_stride);
    if (Way == Direction::out) {
      transfer<Way>(state, {data.source, data.count, *source}, data.dest, *dest, target, Over::locally);
    } else {
      transfer<Way>(state, {data.dest, data.count, *dest}, data.source, *source, target, Over::locally);
    }
  });
}

}  // namespace

Ref<Datatype> spaced(const Shmem& state, std::size_t element_bytes, std::ptrdiff_t stride) {
  const auto bytes = static_cast<std::int64_t>(element_bytes);
  Ref<Datatype> type = TypeBuilder().add(*state.byte, bytes).resize(0, checked_product(bytes, stride)).finish();
  type->commit();
  return type;
}

void put(Call call, void* dest, const void* source, std::size_t bytes, int pe) {
  transfer_bytes<Direction::out>(call, source, dest, bytes, pe, Over::locally);
}

void get(Call call, void* dest, const void* source, std::size_t bytes, int pe) {
  transfer_bytes<Direction::in>(call, dest, source, bytes, pe, Over::locally);
}

void start_put(Call call, void* dest, const void* source, std::size_t bytes, int pe) {
  transfer_bytes<Direction::out>(call, source, dest, bytes, pe, Over::at_quiet);
}

void start_get(Call call, void* dest, const void* source, std::size_t bytes, int pe) {
  transfer_bytes<Direction::in>(call, dest, source, bytes, pe, Over::at_quiet);
}

void put_strided(Call call, const Strided& data, int pe) { transfer_strided<Direction::out>(call, data, pe); }
void get_strided(Call call, const Strided& data, int pe) { transfer_strided<Direction::in>(call, data, pe); }

void quiet(Call call) {
  enter(call, [&](Shmem& state) {
    if (call.context == SHMEM_CTX_INVALID) return;
    context_of(state, call.context);
    state.symmetric.flush();
  });
}

void put_signal(Call call, void* dest, const void* source, std::size_t bytes, const Signal& signal, int pe) {
  transfer_bytes<Direction::out>(call, source, dest, bytes, pe, Over::remotely);
  enter(call, [&](Shmem& state) {
    if (signal.operation != SHMEM_SIGNAL_SET && signal.operation != SHMEM_SIGNAL_ADD) {
      fail(MPI_ERR_OP, "sig_op is ", signal.operation, ", but it must be SHMEM_SIGNAL_SET or SHMEM_SIGNAL_ADD");
    }
    const Update change{signal.operation == SHMEM_SIGNAL_SET ? Atomic::set : Atomic::add, 8, &signal.value};
    update_at(state, place_of(state, "sig_addr", signal.address, 8), change, world_pe(state, call, pe));
  });
}

void update_at(Shmem& state, Place place, const Update& change, int pe) {
  Window& window = *place.window;
  const Remote word{pe, place.offset, 1, (change.bytes == 8 ? state.word64 : state.word32).get()};
  if (change.what == Atomic::set_if_equal) {
    compare_and_swap(change.operand, change.expected, &not_null(static_cast<char*>(change.result), "fetch"), word,
                     window);
  } else if (const Op& op = *state.atomic_ops[static_cast<int>(change.what)]; change.result != nullptr) {
    fetch_and_op(change.operand, change.result, word, op, window);
  } else {
    accumulate({change.operand, 1, *word.type}, word, op, window);
  }
  complete(window, pe, change.awaits_result ? Over::locally : Over::at_quiet);
}

void update(Call call, const void* address, const Update& change, int pe) {
  enter(call, [&](Shmem& state) {
    const char* const name = change.what == Atomic::fetch ? "source" : "dest";
    update_at(state, place_of(state, name, address, change.bytes), change, world_pe(state, call, pe));
  });
}

}  // namespace weft::shmem
