// Recycles the small blocks that every message needs: requests, unexpected messages and coroutine frames.
#pragma once

#include <array>
#include <cstddef>
#include <new>

#include "platform/compiler.hpp"

namespace weft {

class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (Shelf& shelf : shelves_) {
      while (shelf.first != nullptr) ::operator delete(take(shelf));
    }
  }

  WEFT_INLINE void* allocate(std::size_t bytes) {
    const std::size_t grade = (bytes + sizeof(Block) - 1) / step;
    Shelf* shelf = grade < shelves_.size() ? &shelves_[grade] : nullptr;
    if (shelf != nullptr && shelf->first != nullptr) return take(*shelf) + 1;
    return new (::operator new((grade + 1) * step)) Block{shelf, nullptr} + 1;
  }

  WEFT_INLINE static void free(void* memory) {
    Block* block = static_cast<Block*>(memory) - 1;
    Shelf* shelf = block->shelf;
    if (shelf == nullptr || shelf->count == most_kept) {
      ::operator delete(block);
      return;
    }
    block->next = shelf->first;
    shelf->first = block;
    ++shelf->count;
  }

 private:
  static constexpr std::size_t step = 64;
#if WEFT_CHECKS_ADDRESSES
  static constexpr std::size_t most_kept = 0;  // reuse would hide a use after free
#else
  static constexpr std::size_t most_kept = 4096;
#endif

  struct Shelf;
  struct alignas(16) Block {
    Shelf* shelf;
    Block* next;
  };
  struct Shelf {
    Block* first = nullptr;
    std::size_t count = 0;
  };

  static Block* take(Shelf& shelf) {
    Block* block = shelf.first;
    shelf.first = block->next;
    --shelf.count;
    return block;
  }

  std::array<Shelf, 16> shelves_{};
};

// Made with `new (pool) T`, and ended with a plain `delete`.
struct Pooled {
  WEFT_INLINE static void* operator new(std::size_t bytes, Pool& pool) { return pool.allocate(bytes); }
  WEFT_INLINE static void operator delete(void* memory) { Pool::free(memory); }
  WEFT_INLINE static void operator delete(void* memory, Pool& /*pool*/) { Pool::free(memory); }
};

}  // namespace weft
