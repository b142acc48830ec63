#include "platform/foreign_memory.hpp"

#include <sys/prctl.h>
#include <sys/uio.h>

#include <array>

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

bool transfer(decltype(process_vm_readv) call, const void* process, const std::byte* local,
              std::span<const ForeignMemory::Run> runs) {
  std::array<iovec, 256> there;
  while (!runs.empty()) {
    iovec here{const_cast<std::byte*>(local), 0};
    std::size_t count = 0;
    for (; count < there.size() && count < runs.size(); ++count) {
      there[count] = {reinterpret_cast<void*>(runs[count].address), runs[count].bytes};
      here.iov_len += runs[count].bytes;
    }
    const ssize_t moved = call(*static_cast<const pid_t*>(process), &here, 1, there.data(), count, 0);
    if (moved != static_cast<ssize_t>(here.iov_len)) return false;
    local += moved;
    runs = runs.subspan(count);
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

bool ForeignMemory::gather(std::byte* to, std::span<const Run> from) const {
  return transfer(process_vm_readv, process_.get(), to, from);
}

bool ForeignMemory::scatter(const std::byte* from, std::span<const Run> to) const {
  return transfer(process_vm_writev, process_.get(), from, to);
}

}  // namespace weft
