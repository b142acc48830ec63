// The space that a program lends for buffered sends.
//
// Only its size is used. Messages wait in memory of the library's own, so the space never fragments, and whatever fits
// in the standard's model fits here.
#pragma once

#include <cstddef>
#include <optional>

#include "mpi/datatype/buffer.hpp"

namespace weft {

class Comm;

class SendBuffer {
 public:
  struct Space {
    void* address;
    std::size_t bytes;
  };

  void attach(Space space);
  // Call it when idle.
  Space detach();
  bool is_idle() const { return in_use_ == 0; }

  // Returns as soon as the message is copied. Throws if there is no room.
  void send(const Buffer& buffer, int dest, int tag, Comm& comm);

 private:
  class Parcel;

  std::optional<Space> space_;
  std::size_t in_use_ = 0;
};

}  // namespace weft
