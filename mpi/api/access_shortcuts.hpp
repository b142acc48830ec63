// The commonest one-sided calls, done before their entry points check anything: a few plain numbers, in mapped memory.
// Each takes the C arguments, and returns false with nothing changed for any other call.
#pragma once

#include "mpi/rma/epochs.hpp"
#include "mpi/rma/one_sided.hpp"

namespace weft::shortcut {

using Entry = rma::RecentTargets::Entry;

// Longer copies would need a stack frame.
inline constexpr std::size_t most_bytes = 32;

WEFT_INLINE bool is_address(const void* address) { return reinterpret_cast<std::uintptr_t>(address) > 1; }

WEFT_INLINE const Entry* find(Process& process, int rank, MPI_Win win) {
  return process.one_sided && !process.may_have_gpu() ? process.one_sided->recent_targets.find(win, rank) : nullptr;
}

struct Place {
  const Entry* entry = nullptr;  // null if there is no shortcut
  std::size_t bytes = 0;
};

WEFT_INLINE Place find(Process& process, std::size_t count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
                       MPI_Win win) {
  const Entry* const entry = find(process, rank, win);
  if (entry == nullptr || count > most_bytes) return {};
  const std::size_t bytes = count * process.one_sided->numbers[datatype].bytes;
  return bytes > 0 && bytes <= most_bytes && entry->covers(displacement, bytes) ? Place{entry, bytes} : Place{};
}

// With a constant length, no address waits for the size of the datatype.
WEFT_INLINE void copy_items(void* to, const void* from, std::size_t bytes) {
  if (bytes == 8) [[likely]] {
    std::memcpy(to, from, 8);
  } else {
    copy_bytes(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
  }
}

WEFT_INLINE bool put(Process& process, const void* origin, MPI_Count count, MPI_Datatype datatype, int rank,
                     MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win) {
  if (!is_address(origin) || count != target_count || datatype != target_datatype) return false;
  const auto [entry, bytes] = find(process, count, datatype, rank, displacement, win);
  if (entry == nullptr) return false;
  std::byte* const address = entry->address(displacement);
  entry->window->has_stored = true;
  copy_items(address, origin, bytes);
  return true;
}

WEFT_INLINE bool get(Process& process, void* origin, MPI_Count count, MPI_Datatype datatype, int rank,
                     MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win) {
  if (!is_address(origin) || count != target_count || datatype != target_datatype) return false;
  const auto [entry, bytes] = find(process, count, datatype, rank, displacement, win);
  if (entry == nullptr) return false;
  copy_items(origin, entry->address(displacement), bytes);
  return true;
}

template <class Word>
WEFT_INLINE bool update_word(const Entry& entry, rma::Action action, const void* origin, void* result, Family family,
                             MPI_Aint displacement, MPI_Op op) {
  if (!entry.covers(displacement, sizeof(Word))) return false;
  using rma::try_on_word;
  const rma::WordAccess word{*entry.own_seat, *entry.seat, entry.address(displacement),
                             static_cast<const std::byte*>(origin), static_cast<std::byte*>(result)};
  if (op == MPI_NO_OP) return try_on_word<Word>({action, Operator::no_op}, word);
  if (!is_address(origin)) return false;
  if (op != MPI_SUM) return op == MPI_REPLACE && try_on_word<Word>({action, Operator::replace}, word);
  if (is_integer(family)) return try_on_word<Word>({action, Operator::sum, {.family = Family::c_integer}}, word);
  return sizeof(Word) == sizeof(double) && family == Family::floating &&
         try_on_word<Word>({action, Operator::sum, {Format::float64}}, word);
}

WEFT_INLINE bool update(Process& process, rma::Action action, const void* origin, void* result, MPI_Datatype datatype,
                        int rank, MPI_Aint displacement, MPI_Op op, MPI_Win win) {
  const Entry* const entry = find(process, rank, win);
  if (entry == nullptr) return false;
  const auto [bytes, family] = process.one_sided->numbers[datatype];
  if (bytes == 8) return update_word<std::uint64_t>(*entry, action, origin, result, family, displacement, op);
  return bytes == 4 && update_word<std::uint32_t>(*entry, action, origin, result, family, displacement, op);
}

WEFT_INLINE bool accumulate(Process& process, const void* origin, MPI_Count count, MPI_Datatype datatype, int rank,
                            MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                            MPI_Win win) {
  return count == 1 && target_count == 1 && datatype == target_datatype &&
         update(process, rma::Action::accumulate, origin, nullptr, datatype, rank, displacement, op, win);
}

WEFT_INLINE bool fetch_and_op(Process& process, const void* origin, void* result, MPI_Datatype datatype, int rank,
                              MPI_Aint displacement, MPI_Op op, MPI_Win win) {
  return result != nullptr &&
         update(process, rma::Action::get_accumulate, origin, result, datatype, rank, displacement, op, win);
}

template <rma::Completeness How>
WEFT_INLINE bool flush(Process& process, int rank, MPI_Win win) {
  const Entry* const entry = find(process, rank, win);
  if (entry == nullptr || !entry->is_passive || entry->window->flushes_before_poll == 1) return false;
  rma::flush_on_node(*entry->window, How);
  return true;
}

}  // namespace weft::shortcut
