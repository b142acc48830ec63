// The memory that the library gives to a program. What is shared can be mapped by the job's other ranks on the node.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "mpi/core/object.hpp"
#include "platform/little_endian.hpp"

namespace weft::rma {

// Names a byte of shared memory to another rank.
struct Locator {
  explicit operator bool() const { return slab_bytes != 0; }

  Little<std::uint64_t> slab_offset = 0;  // in the node's space
  Little<std::uint64_t> slab_bytes = 0;
  Little<std::uint64_t> start = 0;  // within the slab
};

enum class Sharing : bool { none, node };

class Heap {
 public:
  // Shared memory, which stays mapped while this lives.
  struct View {
    std::byte* start = nullptr;
    Ref<Object> slab;
  };

  explicit Heap(Bootstrap& bootstrap) : bootstrap_(bootstrap) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // Null if there is no memory. `alignment` is a power of two.
  std::byte* allocate(std::size_t bytes, std::size_t alignment, Sharing sharing);
  // Returns whether `start` came from allocate().
  bool free(void* start);

  // Nothing unless all of the bytes lie in one slab, which may be another rank's.
  Locator locate(const void* start, std::size_t bytes) const;
  View map(const Locator& locator);

 private:
  class Slab;
  struct Block {
    std::byte* memory = nullptr;
    std::size_t bytes = 0;
    Ref<Slab> slab;  // none for private memory
  };

  static constexpr int smallest_grade = 6;
  static constexpr int largest_grade = 14;

  Ref<Slab> make_slab(std::size_t bytes);
  Block take_shared(std::size_t bytes);

  Bootstrap& bootstrap_;
  std::uint64_t used_offsets_ = 0;
  std::unordered_map<std::uint64_t, Slab*> by_offset_;
  std::map<std::uintptr_t, Slab*> by_address_;
  Ref<Slab> carved_;  // the slab that small blocks are being cut from
  std::size_t carved_bytes_ = 0;
  std::array<std::vector<Block>, largest_grade + 1> spare_;  // by the logarithm of their size
  std::unordered_map<void*, Block> given_;
};

}  // namespace weft::rma
