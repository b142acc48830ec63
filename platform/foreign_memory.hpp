// Copies to and from another process's private memory. Containers and hardened systems often deny it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace weft {

class ForeignMemory {
 public:
  struct Run {
    std::uint64_t address;
    std::size_t bytes;
  };

  // Lets the descendants of `ancestor` reach this process, where the system asks for such consent.
  static void admit_descendants_of(std::int64_t ancestor);

  explicit ForeignMemory(std::int64_t process);

  // All return whether every byte was copied.
  bool read(std::span<std::byte> to, std::uint64_t from) const;
  bool write(std::span<const std::byte> from, std::uint64_t to) const;
  // This side is packed. The runs hold at most 1 GiB.
  bool gather(std::byte* to, std::span<const Run> from) const;
  bool scatter(const std::byte* from, std::span<const Run> to) const;

 private:
  std::shared_ptr<void> process_;
};

}  // namespace weft
