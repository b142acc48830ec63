// What the shortest accesses need to know, by the handles that their calls are given. Going through the tables of
// handles and targets would take most of their time.
#pragma once

#include <mpi.h>

#include <array>
#include <bit>
#include <cstdint>

#include "mpi/rma/window.hpp"

namespace weft::rma {

// Some of the mapped targets that are in an epoch.
class RecentTargets {
 public:
  struct Entry {
    WEFT_INLINE bool covers(std::uint64_t displacement, std::size_t bytes) const {
      return displacement <= most_displacement && bytes <= size - displacement * unit;
    }
    WEFT_INLINE std::byte* address(std::uint64_t displacement) const { return mapped + displacement * unit; }

    MPI_Win handle = nullptr;
    std::int64_t rank = no_rank;
    bool is_passive = false;
    Window* window = nullptr;
    std::byte* mapped = nullptr;
    std::uint64_t unit = 1;
    std::uint64_t size = 0;
    std::uint64_t most_displacement = 0;
    Seat* seat = nullptr;
    Seat* own_seat = nullptr;
  };

  WEFT_INLINE const Entry* find(MPI_Win handle, int rank) const {
    const Entry& entry = entries_[index_of(reinterpret_cast<std::uintptr_t>(handle), rank)];
    return entry.handle == handle && entry.rank == rank ? &entry : nullptr;
  }

  void add(Window& window, const Target& target) {
    if (window.handle == 0) return;
    const std::size_t index = index_of(window.handle, target.rank);
    used_ |= std::uint64_t{1} << index;
    entries_[index] = {reinterpret_cast<MPI_Win>(window.handle),
                       target.rank,
                       window.is_passive(),
                       &window,
                       target.mapped,
                       target.unit,
                       target.size,
                       target.most_displacement,
                       target.seat,
                       window.own_seat};
  }

  void remove(const Window& window, int rank) { clear(window, index_of(window.handle, rank)); }
  void remove(const Window& window) {
    for (std::uint64_t left = used_; left != 0; left &= left - 1) clear(window, std::countr_zero(left));
  }

 private:
  static constexpr std::size_t capacity = 64;
  static constexpr std::int64_t no_rank = std::int64_t{1} << 32;  // no argument can equal it

  static std::size_t index_of(std::uintptr_t handle, int rank) {
    return (handle * 9 + static_cast<unsigned>(rank)) % capacity;
  }

  void clear(const Window& window, std::size_t index) {
    if (entries_[index].window != &window) return;
    entries_[index].rank = no_rank;
    used_ &= ~(std::uint64_t{1} << index);
  }

  std::uint64_t used_ = 0;
  std::array<Entry, capacity> entries_;
};

// The predefined datatypes without gaps that accesses have used. Any other handle has no bytes.
class Numbers {
 public:
  struct Number {
    std::uint8_t bytes = 0;
    Family family = Family::none;
  };

  WEFT_INLINE Number operator[](MPI_Datatype handle) const {
    const std::uintptr_t index = index_of(reinterpret_cast<std::uintptr_t>(handle));
    return index < numbers_.size() ? numbers_[index] : Number{};
  }

  WEFT_INLINE void add(const Datatype& type) {
    const std::uintptr_t index = index_of(type.handle);
    if (index >= numbers_.size() || type.contiguous_items <= 1) return;
    numbers_[index] = {static_cast<std::uint8_t>(type.size), type.element.family};
  }

 private:
  static std::uintptr_t index_of(std::uintptr_t handle) {
    return handle - reinterpret_cast<std::uintptr_t>(MPI_DATATYPE_NULL);
  }

  std::array<Number, 256> numbers_;
};

}  // namespace weft::rma
