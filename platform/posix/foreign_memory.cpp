#include "platform/foreign_memory.hpp"

#include <sys/prctl.h>
#include <sys/uio.h>

namespace weft {
namespace {

// One call moves at most 2 GiB.
bool transfer(decltype(process_vm_readv) call, const void* process, const std::byte* local, std::uint64_t remote,
              std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const iovec here{const_cast<std::byte*>(local + done), bytes - done};
    const iovec there{reinterpret_cast<void*>(remote + done), bytes - done};
    const ssize_t moved = call(*static_cast<const pid_t*>(process), &here, 1, &there, 1, 0);
    if (moved <= 0) return false;
    done += moved;
  }
  return true;
}

}  // namespace

void ForeignMemory::admit_descendants_of(std::int64_t ancestor) { prctl(PR_SET_PTRACER, ancestor, 0, 0, 0); }

ForeignMemory::ForeignMemory(std::int64_t process) : process_(std::make_shared<pid_t>(static_cast<pid_t>(process))) {}

bool ForeignMemory::read(std::span<std::byte> to, std::uint64_t from) const {
  return transfer(process_vm_readv, process_.get(), to.data(), from, to.size());
}

bool ForeignMemory::write(std::span<const std::byte> from, std::uint64_t to) const {
  return transfer(process_vm_writev, process_.get(), from.data(), to, from.size());
}

}  // namespace weft
