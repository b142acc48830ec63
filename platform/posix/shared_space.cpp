#include "platform/shared_space.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdexcept>
#include <utility>

#include "platform/posix/system_error.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

int descriptor_in(const std::string& token) { return std::stoi(token); }

// The inode tells our file from another that took its number after a parent closed it.
std::string token_for(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? text(descriptor, ':', status.st_dev, ':', status.st_ino) : "";
}

}  // namespace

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

}  // namespace weft
