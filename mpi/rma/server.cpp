#include "mpi/rma/server.hpp"

#include <algorithm>
#include <cstring>

#include "mpi/rma/gpu_memory.hpp"
#include "mpi/rma/offer.hpp"

namespace weft::rma {
namespace {

// The most offers that a poll takes from one origin.
constexpr int offers_a_turn = 32;

Verb verb_in(Window& window, const Command& command, const Piece& piece) {
  const Verb verb{command.action, command.what, command.element, packed_size(command.element),
                  window.kernel_for(command.what, command.element)};
  const bool is_plain = verb.what == Operator::replace || (verb.what == Operator::no_op && verb.fetches());
  const bool is_one_element = piece.bytes == verb.element_bytes;
  require_of_packet(verb.action <= Action::compare_and_swap && (is_plain || verb.kernel != nullptr) &&
                    piece.bytes <= longest_piece && (is_one_element || piece.bytes % verb.element_bytes == 0) &&
                    (is_one_element || verb.action != Action::compare_and_swap) &&
                    (command.wants_reply || !verb.fetches()));
  return verb;
}

bool copy_for(Window& window, int origin, Action action, const Piece& piece, const std::byte* source) {
  Little<std::uint64_t> address = 0;
  std::memcpy(&address, source, sizeof address);
  // Not through a Target: this rank may still be making the window, and would not yet know how to set one up.
  const ForeignMemory theirs(window.descriptions[origin].process);
  const std::span run(MappedMemory(window.base).address_of(piece), piece.bytes);
  return action == Action::put ? theirs.read(run, address) : theirs.write(run, address);
}

Header answer_from(const Window& window, const Command& command, std::size_t bytes = 0) {
  return header_of(window.id(), window.rank, command, bytes);
}

}  // namespace

void Server::add(Window& window) {
  windows_[window.id()] = &window;
  max_packet_ = process_.device->traits().max_packet;
  process_.messenger().service = this;
}

void Server::remove(const Window& window) {
  windows_.erase(window.id());
  recent_ = nullptr;
}

Window* Server::find(std::uint64_t id) {
  if (recent_ != nullptr && recent_->id() == id) return recent_;
  const auto found = windows_.find(id);
  return recent_ = found != windows_.end() ? found->second : nullptr;
}

template <class Fill>
void Server::answer(Link& link, const Header& header, Fill fill) {
  auto queue = std::ranges::find(held_, &link, &decltype(held_)::value_type::first);
  if (queue == held_.end()) {
    if (std::byte* space = link.reserve(header.length)) {
      fill(space);
      return link.commit(header);
    }
    queue = held_.insert(held_.end(), {&link, {}});
  }
  queue->second.push_back({header, std::vector<std::byte>(header.length)});
  fill(queue->second.back().body.data());
}

void Server::answer(const Incoming& in, Say say) {
  answer(in.link, answer_from(in.window, {say, in.command.wants_reply}), [](std::byte* /*body*/) {});
}

bool Server::follow_poll() {
  polls_.store(polls() + 1, std::memory_order_relaxed);
  if (short_offer_.link != nullptr) take_short_offers();
  if (held_.empty() && stalled_.empty()) return false;
  bool happened = false;
  for (auto& [link, queue] : held_) {
    while (!queue.empty() && try_send_packet(*link, queue.front().header, queue.front().body.data())) {
      queue.pop_front();
      happened = true;
    }
  }
  std::erase_if(held_, [](const auto& entry) { return entry.second.empty(); });
  while (!stalled_.empty() && stalled_.front()->resume()) {
    stalled_.pop_front();
    happened = true;
  }
  return happened;
}

bool Server::try_hold_short_offer(shm::PairLink* link, const Header& header, const std::byte* body) {
  if (link == nullptr || short_offer_.link != nullptr || header.length > short_offer_.body.size() ||
      kind_of(header) != PacketKind::one_sided || command_in(header).say != Say::offer) {
    return false;
  }
  short_offer_.link = link;
  short_offer_.header = header;
  copy_bytes(short_offer_.body.data(), body, header.length);
  return true;
}

// An origin tends to come straight back, and a look that is too early would slow it down.
void Server::take_short_offers() {
  for (int offers = 1;; ++offers) {
    shm::PairLink& link = *std::exchange(short_offer_.link, nullptr);
    dispatch(link, short_offer_.header, short_offer_.body.data());
    const shm::Slot* const next = link.await(Offer::looks);
    if (next == nullptr || offers == offers_a_turn || !try_hold_short_offer(&link, next->header, link.body(*next)))
      return;
    link.consume(*next);
  }
}

void Server::serve(Link& link, const Header& header, const std::byte* body) {
  if (!try_hold_short_offer(static_cast<Peer*>(link.owner)->near, header, body)) dispatch(link, header, body);
}

void Server::dispatch(Link& link, const Header& header, const std::byte* body) {
  const Command command = command_in(header);
  Window* const window = find(header.context);
  // Nobody waits for an offer that was taken back, so it can outlive its window.
  if (window == nullptr) {
    return require_of_packet(command.say == Say::offer || command.say == Say::copy_offer ||
                             command.say == Say::declined);
  }
  const int rank = header.source;
  require_of_packet(rank >= 0 && rank < window->size && (*window->comm->group)[rank] == link.peer());
  const Incoming in{*window, link, rank, command};
  ++served_;
  switch (command.say) {
    case Say::access:
    case Say::offer:
    case Say::copy_offer:
    case Say::check: return on_access(in, header, body);
    case Say::flush: return answer(in, Say::reply);
    case Say::lock:
      window->waiters.push_back({rank, Ticket(window->lock_words, command.mode)});
      return grant_locks(*window);
    case Say::unlock:
      window->lock_words.add(LockWord::finished, Ticket::leaving(command.mode));
      grant_locks(*window);
      return answer(in, Say::reply);
    case Say::describe:
      return answer(link, answer_from(*window, {Say::description}, sizeof(Description)),
                    [&](std::byte* space) { std::memcpy(space, &window->own, sizeof(Description)); });
    case Say::description: window->described[rank] = read_body<Description>(header, body); return;
    default: return on_answer(in, body, header.length);
  }
}

template <class Perform>
void Server::take_offer(const Incoming& in, std::size_t result_bytes, Perform perform) {
  require_of_packet(in.window.offer_words != nullptr);
  std::atomic<std::uint32_t>& word = in.window.offer_word(in.window.rank, in.rank);
  // An answer that had to wait for room could wait until this rank next calls MPI.
  std::byte* const result = in.link.reserve(result_bytes);
  if (result == nullptr) {
    Offer::decline(word);
    return answer({in.window, in.link, in.rank, {}}, Say::declined);
  }
  const bool is_done = Offer::take(word) && perform(result);
  in.link.commit(answer_from(in.window, {is_done ? Say::taken : Say::declined}, result_bytes));
}

Piece Server::read_piece(const Header& header, const std::byte* body) {
  const std::size_t count = segments_in(header);
  require_of_packet(count > 0 && count * sizeof(Segment) <= header.length);
  segments_.resize(count);
  copy_bytes(reinterpret_cast<std::byte*>(segments_.data()), body, count * sizeof(Segment));
  Piece piece{segments_};
  for (const Segment& segment : segments_) {
    const std::size_t bytes = std::size_t{segment.count} * segment.bytes;
    require_of_packet(bytes > 0 && bytes <= PieceLimits().bytes - piece.bytes);
    piece.bytes += bytes;
  }
  return piece;
}

void Server::on_access(const Incoming& in, const Header& header, const std::byte* body) {
  const Piece piece = read_piece(header, body);
  const bool is_exposed = in.window.exposed.covers(piece);
  if (in.command.say == Say::check) return answer(in, is_exposed ? Say::reply : Say::refusal);
  // An offer that was taken back can be read after its memory has been detached.
  if (!is_exposed && in.command.say != Say::access)
    return take_offer(in, 0, [](std::byte* /*result*/) { return false; });
  const std::byte* const source = body + piece.segments.size_bytes();
  const std::size_t source_bytes = header.length - piece.segments.size_bytes();
  if (in.command.say == Say::copy_offer) {
    require_of_packet(piece.is_run() && source_bytes == sizeof(std::uint64_t));
    return take_offer(
        in, 0, [&](std::byte* /*result*/) { return copy_for(in.window, in.rank, in.command.action, piece, source); });
  }
  const Verb verb = verb_in(in.window, in.command, piece);
  const std::size_t result_bytes = verb.fetches() ? piece.bytes : 0;
  require_of_packet(source_bytes == verb.source_bytes(piece.bytes) &&
                    (result_bytes <= max_packet_ || in.link.peer().job != process_.self().job));
  const auto perform_into = [&](std::byte* result) {
    const Updating updating(verb.is_atomic() ? in.window.own_seat : nullptr, in.window.seats);
    perform_at_home(in.window, verb, piece, source, result);
    return true;
  };
  if (in.command.say == Say::offer) return take_offer(in, result_bytes, perform_into);
  if (!is_exposed) return answer(in, Say::refusal);
  if (in.command.wants_reply) {
    answer(in.link, answer_from(in.window, {Say::reply, true}, result_bytes), perform_into);
  } else {
    perform_into(nullptr);
  }
}

void Server::grant_locks(Window& window) {
  std::erase_if(window.waiters, [&](const Window::Waiter& waiter) {
    if (!waiter.ticket.try_enter(window.lock_words)) return false;
    answer({window, process_.messenger().peer(*window.comm, waiter.rank).link, waiter.rank, {}}, Say::grant);
    return true;
  });
}

void Server::on_answer(const Incoming& in, const std::byte* body, std::size_t bytes) {
  Target* const target = in.window.known_target(in.rank);
  require_of_packet(target != nullptr);
  Part* const part = in.command.wants_reply ? target->replies.front() : nullptr;
  require_of_packet(in.command.wants_reply == (part != nullptr));
  switch (in.command.say) {
    case Say::grant: target->is_granted = true; return;
    case Say::taken: return Offer::on_taken(*target, body, bytes);
    case Say::declined: target->offer = Target::OfferState::declined; return;
    case Say::refusal:
      in.window.note_failure(part != nullptr ? part->request : nullptr, range_error(in.window, in.rank));
      break;
    default:
      require_of_packet(in.command.say == Say::reply && part != nullptr && bytes == part->bytes);
      if (bytes > 0) part->result.unpack(part->skip, body, bytes);
  }
  if (part == nullptr) return;
  target->awaited_bytes -= part->bytes;
  Target::end(target->replies, *part);
}

}  // namespace weft::rma
