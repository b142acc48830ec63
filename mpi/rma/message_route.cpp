#include "mpi/rma/message_route.hpp"

namespace weft::rma {
namespace {

// A target holds at most this much for one origin that is slow to take it.
constexpr std::size_t most_awaited_bytes = std::size_t{4} << 20;

// Waits for room on the link, and calls `fill` with the place for what follows the segments.
template <class Fill>
void send(Window& window, int rank, const Command& command, const Piece& piece, std::size_t source_bytes, Fill fill) {
  Link& link = window.process.messenger().peer(*window.comm, rank).link;
  const Header header =
      header_of(window.id(), window.rank, command, piece.segments.size_bytes() + source_bytes, piece.segments.size());
  bool is_sent = false;
  window.process.progress().wait_until([&] {
    if (std::byte* body = is_sent ? nullptr : link.reserve(header.length)) {
      fill(write_segments(piece, body));
      link.commit(header);
      is_sent = true;
    }
    return is_sent;
  });
}

void tell(Window& window, int rank, const Command& command) {
  send(window, rank, command, {}, 0, [](std::byte* /*source*/) {});
}

void await_reply(Target& target, Part& part) {
  target.begin(target.replies, part, part.bytes > 0);
  target.awaited_bytes += part.bytes;
  target.has_unanswered_packets = false;
}

}  // namespace

void MessageRoute::start(Target& target, const Access& access) {
  if (target.rank == window_.rank) return access_mapped(window_, target, window_.base, access);
  const PieceLimits limits = packet_limits(window_.process.device->traits(), access.remote, access.verb);
  slice(access.remote, access.bytes, limits, [&](const Piece& piece) {
    // Only the target knows what is attached, and it must refuse all of an access or nothing.
    if (window_.is_dynamic() && piece.skip == 0 && piece.bytes < access.bytes) check_remotely(target, access);
    send_piece(target, access, piece);
  });
}

void MessageRoute::send_piece(Target& target, const Access& access, const Piece& piece) {
  const Verb& verb = access.verb;
  if (verb.fetches()) window_.process.progress().wait_until([&] { return target.awaited_bytes < most_awaited_bytes; });
  // An access is often the only one before a flush, which then needs no packet.
  const bool is_first = piece.skip + piece.bytes == access.bytes && !std::exchange(target.has_sent, true);
  const Command command = command_for(Say::access, verb, verb.fetches() || is_first);
  const std::size_t source_bytes = verb.source_bytes(piece.bytes);
  send(window_, target.rank, command, piece, source_bytes, [&](std::byte* source) {
    if (source_bytes > 0) access.source.pack(piece.skip, source, source_bytes);
    target.has_unanswered_packets = true;
    if (!command.wants_reply) return;
    Pool& pool = window_.process.pool;
    await_reply(target, verb.fetches() ? *new (pool) Part(access, piece.skip, piece.bytes) : *new (pool) Part);
  });
}

void MessageRoute::check_remotely(Target& target, const Access& access) {
  PieceLimits limits = packet_limits(window_.process.device->traits(), access.remote, access.verb);
  limits.bytes = PieceLimits().bytes;
  const std::unique_ptr<AccessRequest> checks(new (window_.process.pool) AccessRequest);
  slice(access.remote, access.bytes, limits,
        [&](const Piece& piece) { ask(target, {Say::check, true}, piece, checks.get()); });
  checks->finish_part();
  window_.process.progress().wait(*checks);
  checks->throw_if_failed();
}

void MessageRoute::ask(Target& target, const Command& command, const Piece& piece, AccessRequest* request) {
  send(window_, target.rank, command, piece, 0, [&](std::byte* /*source*/) {
    Part& part = *new (window_.process.pool) Part;
    part.request = request;
    if (request != nullptr) request->add_part();
    await_reply(target, part);
  });
}

void MessageRoute::confirm(Target& target) {
  target.has_sent = false;
  if (target.has_unanswered_packets) ask(target, {Say::flush, true});
}

void MessageRoute::lock(Target& target) {
  tell(window_, target.rank, {Say::lock, false, target.lock});
  window_.process.progress().wait_until([&] { return target.is_granted; });
  target.has_sent = true;  // the unlock will be answered in any case
}

void MessageRoute::unlock(Target& target, LockMode mode) {
  target.has_sent = false;
  ask(target, {Say::unlock, true, mode});
}

Description ask_description(Window& window, int rank) {
  tell(window, rank, {Say::describe});
  window.process.progress().wait_until([&] { return window.described.contains(rank); });
  return window.described[rank];
}

std::unique_ptr<Route> make_message_route(Window& window) { return std::make_unique<MessageRoute>(window); }

}  // namespace weft::rma
