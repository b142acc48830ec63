// Cuts the bytes that arrive from one peer into packets. It holds memory only for a packet that has partly arrived.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "devices/adi.hpp"

namespace weft::tcp {

inline constexpr std::size_t max_packet = std::size_t{1024} * 1024;

class Inbox {
 public:
  explicit Inbox(Link& link) : link_(link) {}

  // Where the next bytes belong if they continue a body, so that they can be received in place. Otherwise empty.
  std::span<std::byte> gap() const { return repeated_ == 0 ? gap_ : std::span<std::byte>(); }
  // The first `bytes` of gap() have arrived.
  void filled(std::size_t bytes, Sink& sink);
  // The next bytes have arrived somewhere else. Whole packets are delivered from there.
  void take(std::span<const std::byte> bytes, Sink& sink);

  // The peer starts again from its first byte, on another connection.
  void expect_repeat() { repeated_ = received_; }

  std::int64_t packets_delivered() const { return packets_delivered_; }

 private:
  // Each returns how many of `bytes` it used.
  std::size_t skip_repeated(std::span<const std::byte> bytes);
  std::size_t continue_body(std::span<const std::byte> bytes, Sink& sink);
  std::size_t start_packet(std::span<const std::byte> bytes, Sink& sink);

  Link& link_;
  Header header_;
  std::size_t header_bytes_ = 0;
  std::byte* body_ = nullptr;
  std::span<std::byte> gap_;
  std::unique_ptr<std::byte[]> unplaced_;  // the body, when the sink has no place for it
  std::uint64_t received_ = 0;
  std::uint64_t repeated_ = 0;
  std::int64_t packets_delivered_ = 0;
};

}  // namespace weft::tcp
