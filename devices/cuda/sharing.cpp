#include "devices/cuda/sharing.hpp"

#include <algorithm>

namespace weft::cuda {
namespace {

// An open handle keeps its memory from being used again after its owner has freed it.
constexpr std::size_t most_open = 128;
constexpr std::uint64_t most_open_bytes = std::uint64_t{1} << 30;

}  // namespace

std::optional<Export> export_of(const Context& context, const Allocation& allocation) {
  if (!allocation.can_be_shared) return std::nullopt;
  const Context::Current current(context);
  Export made{.handle = {}, .id = allocation.id, .start = allocation.start, .bytes = allocation.bytes};
  if (context.driver.cuIpcGetMemHandle(&made.handle, allocation.start) != CUDA_SUCCESS) return std::nullopt;
  return made;
}

template <class Condition>
void Imports::close_if(Condition condition) {
  opened_.remove_if([&](const Opened& old) {
    if (!condition(old)) return false;
    if (old.address != 0) context_.driver.cuIpcCloseMemHandle(old.address);
    return true;
  });
}

std::byte* Imports::open(std::uint64_t owner, const Export& allocation) {
  const auto known = std::ranges::find_if(
      opened_, [&](const Opened& each) { return each.owner == owner && each.allocation.id == allocation.id; });
  if (known != opened_.end()) {
    opened_.splice(opened_.begin(), opened_, known);
    return pointer_to(known->address);
  }
  const Context::Current current(context_);
  // What the owner once had at these addresses has been freed.
  close_if([&](const Opened& old) {
    return old.owner == owner && old.allocation.start < allocation.start + allocation.bytes &&
           allocation.start < old.allocation.start + old.allocation.bytes;
  });
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  // The last few stay whatever their size, as a program that takes turns between large arrays needs them all.
  close_if([&](const Opened& old) {
    bytes += old.allocation.bytes;
    ++count;
    return count >= most_open || (count > 3 && bytes > most_open_bytes);
  });
  CUdeviceptr address = 0;
  if (context_.driver.cuIpcOpenMemHandle(&address, allocation.handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS) !=
      CUDA_SUCCESS) {
    address = 0;
  }
  opened_.push_front({owner, allocation, address});
  return pointer_to(address);
}

}  // namespace weft::cuda
