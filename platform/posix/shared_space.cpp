#include "platform/shared_space.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>
#include <utility>

#include "platform/posix/descriptor.hpp"
#include "platform/posix/system_error.hpp"
#include "platform/space_adoption.hpp"

namespace weft {

SharedSpace::SharedSpace() {
  const int descriptor = memfd_create("weft", 0);
  if (descriptor < 0) throw_system_error("cannot create shared memory");
  token_ = token_for(descriptor);
}

SharedSpace::SharedSpace(std::string token) : token_(std::move(token)) {
  const int descriptor = descriptor_in(token_);
  if (token_for(descriptor) != token_) {
    throw std::runtime_error("the job's shared memory was closed by a program between mpiexec and this one");
  }
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

std::string adopt_space(std::int64_t process, const std::string& token) {
  const int descriptor = open(text("/proc/", process, "/fd/", descriptor_in(token)).c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) throw_system_error("cannot open the memory that this node's ranks share");
  // From another container, the same process id names another process.
  std::string own = token_for(descriptor);
  if (own.ends_with(token.substr(token.find(':')))) return own;
  close(descriptor);
  throw std::runtime_error("the ranks of this node cannot see each other's processes");
}

SharedSpace::~SharedSpace() { close(descriptor_in(token_)); }

Mapping SharedSpace::map(std::uint64_t offset, std::size_t bytes) const {
  const int descriptor = descriptor_in(token_);
  // Unlike ftruncate, this only ever grows the file, so processes need not take turns. The rest stays sparse.
  int failure = EINTR;
  while (failure == EINTR) failure = posix_fallocate(descriptor, static_cast<off_t>(offset + bytes - 1), 1);
  if (failure != 0) throw_system_error("cannot grow shared memory", failure);
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, static_cast<off_t>(offset));
  if (address == MAP_FAILED) throw_system_error("cannot map shared memory");
  return {static_cast<std::byte*>(address), [bytes](std::byte* start) { munmap(start, bytes); }};
}

void SharedSpace::discard(const Mapping& piece, std::size_t bytes) { madvise(piece.get(), bytes, MADV_REMOVE); }

}  // namespace weft
