// The memory that every PE has at the same offsets: the executable's variables, and a heap. Each stretch of it is a
// window whose epoch never ends. Allocation is collective, so the heap can grow by a window when it is full.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mpi/rma/window.hpp"

namespace weft::shmem {

struct Place {
  Window* window = nullptr;  // null if the memory is not symmetric
  MPI_Aint offset = 0;
};

class Symmetric {
 public:
  // This and the next three are collective. `reserved` bytes of heap are set up at once.
  Symmetric(Comm& world, std::size_t reserved);
  void close();
  // Null on all PEs if any has no memory.
  std::byte* allocate(std::size_t bytes, std::size_t alignment);
  void free(void* block);

  // Throws unless `block` came from allocate().
  std::size_t size_of(void* block) const;

  WEFT_INLINE Place find(const void* start, std::size_t bytes) const {
    for (const Stretch& stretch : stretches_) {
      const std::size_t offset = reinterpret_cast<std::uintptr_t>(start) - stretch.start;
      if (offset < stretch.bytes && bytes <= stretch.bytes - offset) {
        return {stretch.window.get(), static_cast<MPI_Aint>(offset)};
      }
    }
    return {};
  }

  // Completes all accesses that this PE has begun.
  void flush();

 private:
  struct Stretch {
    std::optional<std::size_t> take(std::size_t wanted, std::size_t wanted_alignment);
    void give_back(std::size_t offset, std::size_t length);

    std::uintptr_t start;
    std::size_t bytes;
    Ref<Window> window;
    std::size_t alignment = 0;                     // that its start has on every PE
    std::map<std::size_t, std::size_t> gaps = {};  // their lengths by offset
  };

  void add_to_heap(std::size_t bytes, std::size_t alignment);

  Comm& world_;
  std::vector<Stretch> stretches_;  // the heap's, newest first, and then the variables
  std::map<void*, std::size_t> blocks_;
  std::size_t heap_bytes_ = 0;
};

}  // namespace weft::shmem
