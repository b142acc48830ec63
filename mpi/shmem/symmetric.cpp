#include "mpi/shmem/symmetric.hpp"

#include <algorithm>

#include "mpi/rma/create.hpp"
#include "mpi/rma/epochs.hpp"
#include "platform/program/imports.hpp"
#include "platform/round_up.hpp"

namespace weft::shmem {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t least_growth = std::size_t{1} << 20;
// Windows charges for memory that is never touched.
constexpr std::size_t most_spare_growth = std::size_t{256} << 20;

void close_for_good(Window& window) {
  win_unlock_all(window);
  close_window(window);
}

}  // namespace

Symmetric::Symmetric(Comm& world, std::size_t reserved) : world_(world) {
  const std::span<std::byte> variables = executable_variables();
  const Ref<Window> window = win_create({variables.data(), variables.size()}, 1, Info(), world);
  win_lock_all(MPI_MODE_NOCHECK, *window);
  stretches_.push_back({reinterpret_cast<std::uintptr_t>(variables.data()), variables.size(), window});
  if (reserved > 0) add_to_heap(reserved, page);
}

void Symmetric::close() {
  for (const Stretch& stretch : std::exchange(stretches_, {})) close_for_good(*stretch.window);
}

void Symmetric::add_to_heap(std::size_t bytes, std::size_t alignment) {
  Info hints;
  hints.set("mpi_minimum_memory_alignment", text(alignment));
  void* start = nullptr;
  const Ref<Window> window = win_allocate(bytes, 1, hints, world_, start);
  win_lock_all(MPI_MODE_NOCHECK, *window);
  stretches_.insert(stretches_.begin(),
                    {reinterpret_cast<std::uintptr_t>(start), bytes, window, alignment, {{0, bytes}}});
  heap_bytes_ += bytes;
}

std::byte* Symmetric::allocate(std::size_t bytes, std::size_t alignment) {
  if (std::max(bytes, alignment) > PTRDIFF_MAX / 2) return nullptr;
  // Blocks that different PEs write then share no cache line.
  bytes = round_up(bytes, cache_line);
  for (Stretch& stretch : stretches_) {
    const std::optional<std::size_t> offset = stretch.take(bytes, alignment);
    if (!offset) continue;
    auto* const block = reinterpret_cast<std::byte*>(stretch.start + *offset);
    blocks_[block] = bytes;
    return block;
  }
  try {
    const std::size_t growth = std::clamp(3 * heap_bytes_, least_growth, most_spare_growth);
    add_to_heap(std::max(bytes, growth), std::max(alignment, page));
  } catch (const Error& error) {
    if (error.error_class != MPI_ERR_NO_MEM) throw;
    return nullptr;
  }
  return allocate(bytes, alignment);
}

std::size_t Symmetric::size_of(void* block) const {
  const auto found = blocks_.find(block);
  if (found == blocks_.end()) fail(MPI_ERR_BASE, "ptr did not come from shmem_malloc, or has been freed");
  return found->second;
}

void Symmetric::free(void* block) {
  const std::size_t bytes = size_of(block);
  blocks_.erase(block);
  const Place place = find(block, bytes);
  const auto stretch =
      std::ranges::find(stretches_, place.window, [](const Stretch& each) { return each.window.get(); });
  stretch->give_back(place.offset, bytes);
  // The newest stays, so that a loop which allocates and frees does not make a window each time.
  for (std::size_t index = stretches_.size() - 1; index > 0; --index) {
    const Stretch& old = stretches_[index];
    if (old.gaps.empty() || old.gaps.begin()->second < old.bytes) continue;
    const Ref<Window> window = old.window;
    heap_bytes_ -= old.bytes;
    stretches_.erase(stretches_.begin() + static_cast<std::ptrdiff_t>(index));
    close_for_good(*window);
  }
}

void Symmetric::flush() {
  std::vector<Ref<Window>> busy;
  for (const Stretch& stretch : stretches_) {
    if (!stretch.window->busy.empty()) busy.push_back(stretch.window);
  }
  // Another thread may change the heap while this one waits.
  for (const Ref<Window>& window : busy) win_flush_all(*window);
  // Accesses on a node, and the program's own stores through shmem_ptr, need only this.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  // A loop of gets and quiets must let other PEs, and simulated time, move on.
  win_flush_all(*stretches_.back().window);
}

std::optional<std::size_t> Symmetric::Stretch::take(std::size_t wanted, std::size_t wanted_alignment) {
  if (wanted_alignment > alignment) return std::nullopt;
  for (const auto& gap : gaps) {
    const auto [first, length] = gap;
    const std::size_t offset = round_up(first, wanted_alignment);
    if (offset + wanted > first + length) continue;
    gaps.erase(first);
    if (offset > first) gaps[first] = offset - first;
    if (offset + wanted < first + length) gaps[offset + wanted] = first + length - offset - wanted;
    return offset;
  }
  return std::nullopt;
}

void Symmetric::Stretch::give_back(std::size_t offset, std::size_t length) {
  if (const auto after = gaps.extract(offset + length)) length += after.mapped();
  const auto gap = gaps.emplace(offset, length).first;
  if (gap == gaps.begin()) return;
  auto& [first, before] = *std::prev(gap);
  if (first + before != offset) return;
  before += length;
  gaps.erase(gap);
}

}  // namespace weft::shmem
