// The space that a program lends for buffered sends, to its process, to a session or to a communicator.
//
// Only its size is used. Messages wait in memory of the library's own, so the space never fragments, and whatever fits
// in the standard's model fits here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "mpi/datatype/buffer.hpp"
#include "mpi/p2p/request.hpp"

namespace weft {

class SendBuffer : public Object {
 public:
  struct Space {
    void* address;
    std::size_t bytes;
  };

  bool is_attached() const { return space_.has_value(); }
  void attach(Space space);
  // Call it when no message is left.
  Space detach();

  // Returns as soon as the message is copied. Throws if there is no room.
  void send(const Buffer& buffer, int dest, int tag, Comm& comm);

  // Finishes `request` once the messages that are here now have left.
  void flush(Request& request);

 private:
  class Parcel;

  void finish_flushes();

  std::optional<Space> space_;
  std::size_t in_use_ = 0;
  std::uint64_t parcels_made_ = 0;
  std::set<std::uint64_t> under_way_;
  std::vector<std::pair<Request*, std::uint64_t>> flushes_;  // each with the last parcel that it waits for
};

}  // namespace weft
