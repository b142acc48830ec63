// The packets of the message protocol. They carry numbers, never pointers, in one byte order.
//
// A short message is one `whole` packet. Any other opens with an offer. If the message is within the eager limit and
// the sender has credit, it pushes the data right behind. If not, it waits for an `accept`, by which time the receiver
// knows where the data goes and may have fetched some or all of it by itself.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "devices/adi.hpp"
#include "mpi/core/error.hpp"
#include "mpi/p2p/match_queue.hpp"

namespace weft {

enum class PacketKind : std::uint8_t {
  // These have the message's envelope in their header. All but the first have an Offer for a body.
  whole,
  offer,
  push,
  push_and_await_match,
  // The next bytes of the push that the sender last opened.
  pushed_data,
  // These have the number of a send or receive in `source`, and an amount in `context`.
  accept,      // to a send: supply the bytes up to the amount. The body is an Accept
  data,        // to a receive: the next bytes
  written,     // to a receive: the amount has been put into its buffer
  withdraw,    // about a send: forget its offer, unless it has matched
  withdrawn,   // to a send: its offer is forgotten
  block,       // to a receive: the amount is in a block of shared memory, which the body names
  block_read,  // the oldest such block is free again
  credit,      // the amount may be sent eagerly again
  // For the Service. mpi/rma/wire.hpp has the rest.
  one_sided,
  // For the Tap. It has the envelope of the message that follows it.
  label,
};

// A second protocol on the same links.
class Service {
 public:
  virtual void serve(Link& link, const Header& header, const std::byte* body) = 0;
  // Called after each poll of the device. Returns whether anything happened.
  virtual bool follow_poll() = 0;

 protected:
  ~Service() = default;
};

// How a receiver may read an offered message by itself: with Link::get(), RemoteAccess::get() or its GPU.
enum class Exposure : std::uint8_t { none, to_link, to_adapter, by_loan };

// Follows an Offer whose data lies on a GPU, and says how another process on the node can read it.
using Loan = std::array<std::uint64_t, 16>;

struct Offer {
  Little<std::uint64_t> bytes = 0;
  Little<std::int32_t> send_id = 0;
  Exposure exposure = Exposure::none;
  std::uint8_t spare[3] = {};
  RemoteKey key = {};
};

struct LendingOffer {
  Offer offer;
  Loan loan;
};

struct Accept {
  Little<std::int32_t> receive_id = 0;
  std::uint8_t is_final = 0;  // the receiver needs nothing more from the sender's buffer
  std::uint8_t wants_put = 0;
  std::uint8_t wants_blocks = 0;
  std::uint8_t spare = 0;
  RemoteKey key = {};
};

WEFT_INLINE Header envelope_header(PacketKind kind, const Envelope& envelope, std::size_t length) {
  return {envelope.context, envelope.source, envelope.tag, static_cast<std::uint32_t>(length),
          static_cast<std::uint8_t>(kind)};
}

inline Header control_header(PacketKind kind, int id, std::uint64_t amount = 0, std::size_t length = 0) {
  return envelope_header(kind, {amount, id, 0}, length);
}

WEFT_INLINE Envelope envelope_of(const Header& header) { return {header.context, header.source, header.tag}; }
WEFT_INLINE PacketKind kind_of(const Header& header) { return static_cast<PacketKind>(header.kind); }

inline void require_of_packet(bool condition) {
  if (!condition) fail(MPI_ERR_INTERN, "a peer sent a packet that breaks the protocol");
}

template <class Body>
Body read_body(const Header& header, const std::byte* bytes) {
  require_of_packet(header.length == sizeof(Body));
  Body body;
  std::memcpy(&body, bytes, sizeof body);
  return body;
}

// Returns false if the link has no room.
inline bool try_send_packet(Link& link, const Header& header, const void* body = nullptr) {
  std::byte* space = link.reserve(header.length);
  if (space == nullptr) return false;
  if (body != nullptr) std::memcpy(space, body, header.length);
  link.commit(header);
  return true;
}

}  // namespace weft
