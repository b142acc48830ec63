#include "mpi/rma/heap.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <system_error>

#include "platform/compiler.hpp"
#include "platform/round_up.hpp"

namespace weft::rma {
namespace {

// The ranks share this many offsets equally, from this offset on, far beyond any device's. None is used twice, so a
// peer that is late to unmap a slab cannot confuse it with a new one.
constexpr std::uint64_t heap_offsets = std::uint64_t{1} << 61;
constexpr std::size_t carved_slab_bytes = std::size_t{256} << 10;
constexpr std::align_val_t line_aligned{cache_line};

std::byte* allocate_private(std::size_t bytes) {
  return static_cast<std::byte*>(::operator new(bytes, line_aligned, std::nothrow));
}
void free_private(std::byte* memory) { ::operator delete(memory, line_aligned); }

}  // namespace

class Heap::Slab : public Object {
 public:
  Slab(Heap& heap, std::uint64_t its_offset, std::size_t its_bytes, bool is_own)
      : offset(its_offset),
        bytes(its_bytes),
        memory(heap.bootstrap_.node_memory().map(offset, bytes)),
        heap_(heap),
        is_own_(is_own) {
    heap_.by_offset_[offset] = heap_.by_address_[address()] = this;
  }

  ~Slab() override {
    heap_.by_offset_.erase(offset);
    heap_.by_address_.erase(address());
    if (is_own_) SharedSpace::discard(memory, bytes);
  }

  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(memory.get()); }

  const std::uint64_t offset;
  const std::size_t bytes;
  const Mapping memory;

 private:
  Heap& heap_;
  const bool is_own_;
};

Heap::~Heap() {
  while (!given_.empty()) free(given_.begin()->first);
}

Ref<Heap::Slab> Heap::make_slab(std::size_t bytes) {
  const Job& job = bootstrap_.job();
  const std::uint64_t share = heap_offsets / SharedSpace::alignment / job.size * SharedSpace::alignment;
  // The system promises shared memory of any size, and ends whoever touches too much. Private memory it refuses.
  std::byte* const trial = allocate_private(bytes);
  free_private(trial);
  if (trial == nullptr || bytes > share - used_offsets_) return {};
  const std::uint64_t offset = heap_offsets + job.rank * share + used_offsets_;
  used_offsets_ += round_up(bytes, SharedSpace::alignment);
  try {
    return make_ref<Slab>(*this, offset, bytes, true);
  } catch (const std::system_error&) {
    return {};
  }
}

Heap::Block Heap::take_shared(std::size_t bytes) {
  const int grade = std::max(static_cast<int>(std::bit_width(bytes - 1)), smallest_grade);
  if (grade > largest_grade) {
    const Ref<Slab> slab = make_slab(bytes);
    return {slab ? slab->memory.get() : nullptr, bytes, slab};
  }
  if (std::vector<Block>& spare = spare_[grade]; !spare.empty()) {
    Block block = std::move(spare.back());
    spare.pop_back();
    return block;
  }
  bytes = std::size_t{1} << grade;
  if (!carved_ || carved_bytes_ + bytes > carved_slab_bytes) {
    carved_ = make_slab(carved_slab_bytes);
    carved_bytes_ = 0;
  }
  if (!carved_) return {};
  return {carved_->memory.get() + std::exchange(carved_bytes_, carved_bytes_ + bytes), bytes, carved_};
}

std::byte* Heap::allocate(std::size_t bytes, std::size_t alignment, Sharing sharing) {
  const std::size_t padded = std::max<std::size_t>(bytes, 1) + (alignment > cache_line ? alignment : 0);
  Block block = sharing == Sharing::node ? take_shared(padded) : Block{allocate_private(padded), padded, {}};
  if (block.memory == nullptr) return nullptr;
  std::byte* const start = block.memory + (-reinterpret_cast<std::uintptr_t>(block.memory) & (alignment - 1));
  given_.emplace(start, std::move(block));
  return start;
}

bool Heap::free(void* start) {
  const auto found = given_.extract(start);
  if (found.empty()) return false;
  const Block& block = found.mapped();
  if (!block.slab) {
    free_private(block.memory);
  } else if (block.bytes <= std::size_t{1} << largest_grade) {
    spare_[std::countr_zero(block.bytes)].push_back(block);
  }
  return true;
}

Locator Heap::locate(const void* start, std::size_t bytes) const {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const auto after = by_address_.upper_bound(address);
  if (after == by_address_.begin()) return {};
  const Slab& slab = *std::prev(after)->second;
  const std::size_t into = address - slab.address();
  return into <= slab.bytes && bytes <= slab.bytes - into ? Locator{slab.offset, slab.bytes, into} : Locator{};
}

Heap::View Heap::map(const Locator& locator) {
  const auto known = by_offset_.find(locator.slab_offset);
  const Ref<Slab> slab =
      known != by_offset_.end() ? known->second : new Slab(*this, locator.slab_offset, locator.slab_bytes, false);
  return {slab->memory.get() + locator.start, slab.get()};
}

}  // namespace weft::rma
