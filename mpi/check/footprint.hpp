// Exactly which bytes of memory some buffers cover, and what those hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "mpi/datatype/buffer.hpp"

namespace weft::check {

// A buffer that outlives the handle of its datatype.
struct KeptBuffer : Buffer {
  KeptBuffer(const Buffer& buffer) : Buffer(buffer), kept(buffer.type()) {}

  Ref<Datatype> kept;
};

struct Run {
  bool operator==(const Run&) const = default;

  std::uint64_t start;
  std::uint64_t end;
};

class Footprint {
 public:
  // Empty if the buffers have too many pieces to list.
  explicit Footprint(std::span<const KeptBuffer> buffers);

  bool operator==(const Footprint&) const = default;

  // In the order of their addresses, and apart from each other.
  const std::vector<Run>& runs() const { return runs_; }
  Run bounds() const { return {runs_.front().start, runs_.back().end}; }
  bool overlaps_itself() const { return overlaps_itself_; }
  bool overlaps(const Footprint& other) const;

 private:
  bool try_add(std::uint64_t start, std::size_t bytes);
  bool try_add(const Layout& layout, std::uint64_t base);
  bool try_add(const Sequence& sequence, std::uint64_t base);
  bool try_add(const Buffer& buffer);

  std::vector<Run> runs_;
  std::size_t pieces_ = 0;
  bool overlaps_itself_ = false;
};

// Differs when the first `bytes` of the data do: a copy if they are few, or else hashes.
std::string digest_of(const Buffer& data, std::size_t bytes);

}  // namespace weft::check
