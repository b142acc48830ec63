// The calls that access a target's window. The way to mapped memory is inline here, from the entry point to the store.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>

#include "mpi/gpu/locate.hpp"
#include "mpi/rma/one_sided.hpp"

namespace weft {

// Items of a datatype in some rank's window.
struct Remote {
  WEFT_INLINE std::size_t bytes() const { return count * type->size; }

  int rank;
  MPI_Aint displacement;
  std::size_t count;
  Datatype* type;
};

namespace rma {

enum class Ending : bool { with_epoch, with_request };

// The general form. The buffers are copies, so that the inline ways keep theirs in registers.
Request* access_slowly(Window& window, Action action, const Op* op, Buffer source, Buffer result, Remote remote,
                       Ending ending);

// Where `remote` lies in this process, if it is one run of `bytes` that may be used at once.
WEFT_INLINE std::byte* direct_address(const Window& window, const Remote& remote, std::size_t bytes) {
  const Target& target = window.likely_target(remote.rank);
  const auto displacement = static_cast<std::uint64_t>(remote.displacement);
  const std::uint64_t offset = displacement * target.unit + remote.type->true_lb;
  const bool is_direct = target.rank == remote.rank && target.direct_in == window.epoch_number &&
                         remote.count <= remote.type->contiguous_items && bytes == remote.bytes() &&
                         displacement <= target.most_displacement && Spans::Span{0, target.size}.covers(offset, bytes);
  window.process.one_sided->numbers.add(*remote.type);  // for the next call's shortcut
  return is_direct ? target.mapped + offset : nullptr;
}

// For one predefined datatype with no gaps on all sides. Returns false if it takes the general form.
WEFT_INLINE bool try_update_directly(Window& window, Action action, Operator what, const Remote& remote,
                                     const std::byte* source, std::byte* result) {
  const Datatype& type = *remote.type;
  const std::size_t bytes = remote.bytes();
  std::byte* const at = direct_address(window, remote, bytes);
  if (at == nullptr || !type.is_predefined) return false;
  Verb verb{action, what, type.element, type.size};
  if (what != Operator::replace && what != Operator::no_op) {
    verb.kernel = window.kernel_for(what, type.element);
    if (verb.kernel == nullptr) return false;
  }
  Seat& seat = *window.likely_target(remote.rank).seat;
  if (!try_processor_atomic(verb, {*window.own_seat, seat, at, source, result}, bytes)) {
    const Updating updating(&seat, window.seats);
    window.has_stored = true;
    perform(Verb(verb), at, bytes, source, result);
  }
  return true;
}

WEFT_INLINE bool is_like(const Buffer& buffer, const Remote& remote) {
  return buffer.type() == remote.type && buffer.count() == remote.count && buffer.gpu() == nullptr;
}

template <Ending How>
WEFT_INLINE Request* put(const Buffer& origin, const Remote& remote, Window& window) {
  std::byte* const at = direct_address(window, remote, origin.bytes());
  if (at == nullptr || !origin.is_contiguous()) [[unlikely]] {
    return access_slowly(window, Action::put, nullptr, origin, {}, remote, How);
  }
  window.has_stored = true;
  copy_bytes(at, origin.start(), origin.bytes());
  return &window.process.finished_send;
}

template <Ending How>
WEFT_INLINE Request* get(const Buffer& origin, const Remote& remote, Window& window) {
  const std::byte* const at = direct_address(window, remote, origin.bytes());
  if (at == nullptr || !origin.is_contiguous()) [[unlikely]] {
    return access_slowly(window, Action::get, nullptr, {}, origin, remote, How);
  }
  copy_bytes(origin.start(), at, origin.bytes());
  return &window.process.finished_send;
}

template <Ending How>
WEFT_INLINE Request* accumulate(const Buffer& origin, const Remote& remote, const Op& op, Window& window) {
  if (is_like(origin, remote) &&
      try_update_directly(window, Action::accumulate, op.what, remote, origin.start(), nullptr)) {
    return &window.process.finished_send;
  }
  return access_slowly(window, Action::accumulate, &op, origin, {}, remote, How);
}

// With MPI_NO_OP, `origin` is ignored.
template <Ending How>
WEFT_INLINE Request* get_accumulate(const Buffer& origin, const Buffer& result, const Remote& remote, const Op& op,
                                    Window& window) {
  if ((op.what == Operator::no_op || is_like(origin, remote)) && is_like(result, remote) &&
      try_update_directly(window, Action::get_accumulate, op.what, remote, origin.start(), result.start())) {
    return &window.process.finished_send;
  }
  return access_slowly(window, Action::get_accumulate, &op, origin, result, remote, How);
}

WEFT_INLINE Buffer item_at(const void* address, const Remote& remote, const Window& window) {
  return {address, 1, *remote.type, gpu_of(window.process, address, 1)};
}

}  // namespace rma

// What these have started is complete after a flush, or at the end of its epoch.
WEFT_INLINE void put(const Buffer& origin, const Remote& remote, Window& window) {
  rma::put<rma::Ending::with_epoch>(origin, remote, window);
}
WEFT_INLINE void get(const Buffer& origin, const Remote& remote, Window& window) {
  rma::get<rma::Ending::with_epoch>(origin, remote, window);
}
WEFT_INLINE void accumulate(const Buffer& origin, const Remote& remote, const Op& op, Window& window) {
  rma::accumulate<rma::Ending::with_epoch>(origin, remote, op, window);
}
WEFT_INLINE void get_accumulate(const Buffer& origin, const Buffer& result, const Remote& remote, const Op& op,
                                Window& window) {
  rma::get_accumulate<rma::Ending::with_epoch>(origin, result, remote, op, window);
}

// In these two, `remote` is one item of a predefined datatype.
WEFT_INLINE void fetch_and_op(const void* origin, void* result, const Remote& remote, const Op& op, Window& window) {
  get_accumulate(rma::item_at(origin, remote, window), rma::item_at(result, remote, window), remote, op, window);
}

WEFT_INLINE void compare_and_swap(const void* origin, const void* expected, void* result, const Remote& remote,
                                  Window& window) {
  using rma::Action;
  constexpr std::size_t widest_integer = 16;
  const std::size_t bytes = std::min(remote.type->size, widest_integer);
  std::array<std::byte, 2 * widest_integer> operands;
  rma::item_at(origin, remote, window).pack(0, operands.data(), bytes);
  rma::item_at(expected, remote, window).pack(0, &operands[bytes], bytes);
  const Buffer before = rma::item_at(result, remote, window);
  if (before.gpu() == nullptr && rma::try_update_directly(window, Action::compare_and_swap, Operator::replace, remote,
                                                          operands.data(), static_cast<std::byte*>(result))) {
    return;
  }
  rma::access_slowly(window, Action::compare_and_swap, nullptr, {operands.data(), 2, *remote.type}, before, remote,
                     rma::Ending::with_epoch);
}

}  // namespace weft
