// Copies to and from another process's private memory. Containers and hardened systems often deny it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace weft {

class ForeignMemory {
 public:
  // Lets the descendants of `ancestor` reach this process, where the system asks for such consent.
  static void admit_descendants_of(std::int64_t ancestor);

  explicit ForeignMemory(std::int64_t process);

  // Both return whether every byte was copied.
  bool read(std::span<std::byte> to, std::uint64_t from) const;
  bool write(std::span<const std::byte> from, std::uint64_t to) const;

 private:
  std::shared_ptr<void> process_;
};

}  // namespace weft
