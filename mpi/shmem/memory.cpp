// The calls that allocate symmetric memory and ask about it.
#include <algorithm>
#include <bit>
#include <cstring>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/shmem/state.hpp"

namespace weft::shmem {
namespace {

// A barrier that also compares what the PEs ask for, since heaps that differ would send data astray ever after.
void agree(Shmem& state, void* block, std::size_t bytes, std::size_t alignment) {
  state.symmetric.flush();
  const Place place = state.symmetric.find(block, 1);
  const std::uint64_t rest = (place.window != nullptr ? place.window->id() + place.offset : 0) ^ alignment;
  std::array<std::uint64_t, 4> common{bytes, ~bytes, rest, ~rest};
  const Buffer words(common.data(), common.size(), *state.word64);
  const Reducer bit_and(*state.atomic_ops[static_cast<int>(Atomic::bit_and)], *state.word64);
  run_collective(*state.world, allreduce, Reduction{words, words, bit_and});
  if (common[0] != ~common[1]) fail(MPI_ERR_NOT_SAME, "size is ", bytes, " here, but all PEs must give the same");
  if (common[2] != ~common[3]) fail(MPI_ERR_NOT_SAME, "all PEs must give the same block and alignment");
}

// No PE returns before all have prepared the block.
template <class Prepare>
void* allocate_and(Shmem& state, void* old, std::size_t bytes, std::size_t alignment, Prepare prepare) {
  agree(state, old, bytes, alignment);
  std::byte* const block = bytes > 0 ? state.symmetric.allocate(bytes, alignment) : nullptr;
  if (block != nullptr) prepare(block);
  if (old != nullptr && (block != nullptr || bytes == 0)) state.symmetric.free(old);
  if (block != nullptr) run_collective(*state.world, weft::barrier);
  return block;
}

}  // namespace

void* allocate(Call call, std::size_t bytes, std::size_t alignment) {
  return enter(call, [&](Shmem& state) -> void* {
    if (bytes == 0 || !std::has_single_bit(alignment)) return nullptr;
    return allocate_and(state, nullptr, bytes, alignment, [](std::byte* /*block*/) {});
  });
}

void* allocate_zeros(Call call, std::size_t count, std::size_t size) {
  return enter(call, [&](Shmem& state) -> void* {
    const std::size_t bytes = bytes_in(count, size);
    if (bytes == 0) return nullptr;
    return allocate_and(state, nullptr, bytes, 1, [&](std::byte* block) { std::memset(block, 0, bytes); });
  });
}

void* reallocate(Call call, void* block, std::size_t bytes) {
  return enter(call, [&](Shmem& state) -> void* {
    if (block == nullptr && bytes == 0) return nullptr;
    const std::size_t kept = block != nullptr ? std::min(bytes, state.symmetric.size_of(block)) : 0;
    return allocate_and(state, block, bytes, 1,
                        [&](std::byte* moved) { std::copy_n(static_cast<std::byte*>(block), kept, moved); });
  });
}

bool pe_accessible(Call call, int pe) {
  return enter(call, [&](const Shmem& state) { return pe >= 0 && pe < state.world->size(); });
}

bool addr_accessible(Call call, const void* address, int pe) {
  return pe_accessible(call, pe) &&
         enter(call, [&](const Shmem& state) { return state.symmetric.find(address, 1).window != nullptr; });
}

void* team_ptr(Call call, shmem_team_t team, const void* address, int pe) {
  return enter(call, [&](const Shmem& state) -> void* {
    const Place place = state.symmetric.find(address, 1);
    if (team == SHMEM_TEAM_INVALID || place.window == nullptr) return nullptr;
    const Comm& members = *team_of(state, team).comm;
    if (pe < 0 || pe >= members.size()) return nullptr;
    if (pe == members.rank) return const_cast<void*>(address);
    std::byte* const mapped = place.window->target((*members.group)[pe].rank).view.start;
    return mapped != nullptr ? mapped + place.offset : nullptr;
  });
}

void fail_not_symmetric(const Shmem& state, const char* name, const void* address, std::size_t bytes) {
  if (state.symmetric.find(address, 1).window != nullptr) {
    fail(MPI_ERR_RMA_RANGE, "the ", bytes, " bytes at ", name, " run past the end of symmetric memory");
  }
  fail(MPI_ERR_RMA_RANGE, name, " is not symmetric; it must be a global or static variable, or come from shmem_malloc");
}

}  // namespace weft::shmem
