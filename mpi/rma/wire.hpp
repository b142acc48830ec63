// The packets of one-sided communication. The header's context names the window and its source is the sender's rank
// there. The body of an access is the segments of one piece, and then that piece's source.
//
// A target answers in the order in which it was asked, and only where it is asked to. A lock is granted out of turn.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "mpi/p2p/packet.hpp"
#include "mpi/rma/ticket_lock.hpp"
#include "mpi/rma/verb.hpp"

namespace weft::rma {

enum class Say : std::uint8_t {
  access,
  offer,       // an access that its origin may take back. Its answer is `taken` or `declined`
  copy_offer,  // the same for a run that the target is to copy itself. Its source is an address in the origin
  check,       // whether the segments lie in the window
  flush,
  lock,
  unlock,
  describe,
  // The answers.
  reply,
  refusal,  // of segments outside the window, instead of a reply or unasked
  grant,
  taken,
  declined,
  description,
};

// All that a packet says besides its body. It travels as the tag.
struct Command {
  Say say;
  bool wants_reply = false;
  LockMode mode = LockMode::none;
  Action action = Action::put;
  Operator what = Operator::replace;
  Element element{};

  // Calls visit(field, bits) in the order of the tag's bits.
  template <class Self, class Visit>
  static WEFT_INLINE void for_each_field(Self& self, Visit visit) {
    visit(self.say, 4);
    visit(self.wants_reply, 1);
    visit(self.mode, 2);
    visit(self.action, 3);
    visit(self.what, 4);
    visit(self.element.format, 4);
    visit(self.element.family, 3);
    visit(self.element.index, 4);
  }
};

inline Command command_for(Say say, const Verb& verb, bool wants_reply) {
  return {say, wants_reply, LockMode::none, verb.action, verb.what, verb.element};
}

inline Header header_of(std::uint64_t window, int rank, const Command& command, std::size_t length,
                        std::size_t segments = 0) {
  int tag = 0;
  int shift = 0;
  Command::for_each_field(command, [&](auto field, int bits) {
    tag |= static_cast<int>(field) << shift;
    shift += bits;
  });
  Header header = envelope_header(PacketKind::one_sided, {window, rank, tag}, length);
  header.spare[0] = static_cast<std::uint8_t>(segments);
  header.spare[1] = static_cast<std::uint8_t>(segments >> 8);
  return header;
}

inline Command command_in(const Header& header) {
  Command command{};
  int tag = header.tag;
  Command::for_each_field(command, [&]<class Field>(Field& field, int bits) {
    field = static_cast<Field>(tag & ((1 << bits) - 1));
    tag >>= bits;
  });
  return command;
}

inline std::size_t segments_in(const Header& header) { return header.spare[0] | header.spare[1] << 8; }

// No piece is longer, whatever the device.
inline constexpr std::size_t longest_piece = std::size_t{256} << 10;

// Scattered data leaves a quarter of each packet to its segments.
inline PieceLimits packet_limits(const Traits& traits, const Buffer& remote, const Verb& verb) {
  const std::size_t room = std::min(traits.max_packet, longest_piece);
  const std::size_t segment_bytes = remote.is_contiguous() ? cache_line : room / 4;
  return {room - segment_bytes, room / 4 / sizeof(Segment), verb.element_bytes};
}

// Returns where the source goes.
inline std::byte* write_segments(const Piece& piece, std::byte* body) {
  copy_bytes(body, reinterpret_cast<const std::byte*>(piece.segments.data()), piece.segments.size_bytes());
  return body + piece.segments.size_bytes();
}

}  // namespace weft::rma
