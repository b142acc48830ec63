// The bytes on their way to one peer that the system has not taken yet: copied packets, then at most one body that
// still lies in its sender's memory.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "devices/adi.hpp"

namespace weft::tcp {

class Outbox {
 public:
  using Pieces = std::array<std::span<const std::byte>, 2>;

  // Whether another packet may be added.
  bool has_room() const { return end_ < copied_limit && borrowed_.empty(); }
  bool has_unsent() const { return sent_ != end_ || !borrowed_.empty(); }

  // As in Link.
  std::byte* reserve(std::size_t body_bytes);
  void commit(const Header& header);
  // Adds a packet whose body stays where it is until has_unsent() is false.
  void lend(const Header& header, std::span<const std::byte> body);

  // What may be written now, in order.
  Pieces writable() const;
  void written(std::size_t bytes);

  // Until the peer has confirmed a connection, all that was written is kept, and a lent body is held back.
  // rewind() offers those bytes again, for another connection.
  void rewind() { sent_ = 0; }
  void confirm();
  void discard();

 private:
  static constexpr std::size_t copied_limit = std::size_t{128} * 1024;
  static constexpr std::size_t idle_capacity = 2048;

  void add_header(const Header& header);
  void forget_sent();

  std::unique_ptr<std::byte[]> copied_;
  std::size_t capacity_ = 0;
  std::size_t end_ = 0;
  std::size_t sent_ = 0;
  std::span<const std::byte> borrowed_;
  bool confirmed_ = false;
};

}  // namespace weft::tcp
