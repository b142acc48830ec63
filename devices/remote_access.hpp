// The optional part of the device interface for an adapter that reads and writes a peer's memory by itself, with no
// work by the peer's processor.
//
// An operation answers `done` if it is already over, `pending` if a later Device::poll() will call its Completion, or
// `retry` if the caller must poll and try again; `failed` means that it is beyond the limits. Until it is over, the
// memory that it names belongs to the device; the list of regions does not. That memory needs no registering.
// Operations on one peer take effect in the order in which they were started, except that a get may see what later ones
// write. Packets may overtake them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "devices/adi.hpp"

namespace weft {

// What peers may do to registered memory.
struct Rights {
  bool get = false;
  bool put = false;
  bool atomics = false;
};

class RemoteAccess {
 public:
  struct Limits {
    bool has_atomics = false;
    std::size_t most_regions = 1;  // in one list
    std::size_t most_bytes = 0;    // in one put or get
  };

  virtual Limits limits() const = 0;
  // If it reaches one peer, it also reaches this rank itself and the others on its node.
  virtual bool reaches(PeerId peer) = 0;

  // Any peer that is told the key may use it. Regions may overlap. Empty if the system will not give the memory.
  virtual std::optional<RemoteKey> register_memory(Region region, Rights rights) = 0;
  // From here on, an operation with this key fails at its origin, as does one beyond its region or rights.
  virtual void release(RemoteKey key) = 0;

  // The peer's side is one run of bytes. A put is over when its regions may be used again, which may be before the
  // data has landed.
  virtual Result put(PeerId peer, std::span<const Region> from, RemoteKey to, Completion& completion) = 0;
  virtual Result get(PeerId peer, std::span<const Region> to, RemoteKey from, Completion& completion) = 0;

  // On an aligned word in the peer's byte order. They are atomic among each other, but not against any processor's own
  // atomics, so the word's owner uses these too. `before` gets what the word held.
  virtual Result fetch_and_add(PeerId peer, RemoteKey word, std::uint64_t addend, std::uint64_t& before,
                               Completion& completion) = 0;
  virtual Result compare_and_swap(PeerId peer, RemoteKey word, std::uint64_t expected, std::uint64_t desired,
                                  std::uint64_t& before, Completion& completion) = 0;

  // Over when all earlier operations on the peer are, and have taken effect there.
  virtual Result flush(PeerId peer, Completion& completion) = 0;

 protected:
  ~RemoteAccess() = default;
};

}  // namespace weft
