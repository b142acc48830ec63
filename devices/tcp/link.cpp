#include "devices/tcp/link.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>
#include <tuple>

#include "devices/tcp/listener.hpp"
#include "platform/text.hpp"

namespace weft::tcp {
namespace {

constexpr std::chrono::seconds time_for_launcher{3};

constexpr int max_handlers_at_once = 256;

// Up to this size, a copy costs less than a second piece in the system call.
constexpr std::size_t copy_limit = 1024;

// A large body is mostly followed by another, and whatever of that is read along with it has to be copied.
constexpr std::size_t read_ahead_of_body = 4096;

void drop(ConnectionPtr& connection) {
  if (connection) std::exchange(connection, nullptr)->close();
}

bool precedes(PeerId left, PeerId right) { return std::tie(left.job, left.rank) < std::tie(right.job, right.rank); }

}  // namespace

bool Hub::run_ready_handlers() {
  int count = 0;
  while (count < max_handlers_at_once && io.poll_one() != 0) ++count;
  return count != 0;
}

std::byte* TcpLink::reserve(std::size_t bytes) { return has_room() ? outbox_.reserve(bytes) : nullptr; }

void TcpLink::commit(const Header& header) {
  const bool was_stalled = outbox_.has_unsent();
  outbox_.commit(header);
  push(was_stalled);
}

Result TcpLink::send(const Header& header, Region body, Completion& completion) {
  // A borrowed body waits for the peer's answer, which an eager message should not.
  if (body.size <= (state_ == State::established ? copy_limit : eager_limit))
    return Link::send(header, body, completion);
  if (!has_room()) return Result::retry;
  const bool was_stalled = outbox_.has_unsent();
  outbox_.lend(header, {body.data, body.size});
  push(was_stalled);
  if (!outbox_.has_unsent()) return Result::done;
  completion_ = &completion;
  return Result::pending;
}

void TcpLink::send_last(const Header& header) {
  if (completion_ != nullptr) return;  // it would land inside the borrowed body
  outbox_.reserve(0);
  commit(header);
}

void TcpLink::push(bool was_stalled) {
  ++packets_sent_;
  if (state_ == State::unused) {
    dial();
    // A near peer's system has accepted by now, so the packet leaves even if this rank does not poll soon.
    hub_.run_ready_handlers();
  }
  if (state_ == State::ended) outbox_.discard();
  if (!was_stalled) write();
  if (outbox_.has_unsent()) activate();
}

void TcpLink::dial() {
  if (dials_++ == 0) contact_ = hub_.directory.find(peer());
  state_ = State::dialling;
  stop_dialling();
  outbox_.rewind();
  const auto on_proved = [this](const ConnectionPtr& connection) {
    hub_.directory.on_reached(peer(), connection->dialled_host);
    on_greeted(connection);
    establish();
  };
  dialler_ =
      Dialler::dial(hub_.io, hub_.credentials.self(), peer(), contact_,
                    {[this](const ConnectionPtr& connection) { on_greeted(connection); }, on_proved,
                     [this](Dialler::Failure failure, const std::string& why) { on_dial_failed(failure, why); }});
}

void TcpLink::stop_dialling() {
  if (dialler_) std::exchange(dialler_, nullptr)->cancel();
  drop(out_);
  greeted_ = false;
}

void TcpLink::on_greeted(const ConnectionPtr& connection) {
  out_ = connection;
  greeted_ = true;
  activate();
}

void TcpLink::on_dial_failed(Dialler::Failure failure, const std::string& why) {
  // A listener drops connections when too many are unproved. Had the peer died, the next dial is refused.
  if (failure == Dialler::Failure::unproved && dials_ < max_dials) return dial();
  const std::string machine = hub_.directory.machine_of(peer());
  // From another machine, a refusal may be a firewall's, of which the launcher knows nothing.
  if (failure == Dialler::Failure::refused && (machine.empty() || hub_.is_closing)) return hang_up();
  // If the peer has died, the launcher knows how, and ends us meanwhile.
  if (!machine.empty()) std::this_thread::sleep_for(time_for_launcher);
  throw std::runtime_error(text("cannot reach rank ", peer().rank, machine.empty() ? "" : " on ", machine, ": ", why));
}

// When both ends have dialled, the lower rank's connection stays. Until the higher rank learns of it, which may be
// long after its send returned, the lower reads from the other one.
void TcpLink::admit(const ConnectionPtr& connection) {
  if (state_ == State::established || state_ == State::ended || std::exchange(admitted_, true)) return;
  if (state_ == State::dialling && precedes(hub_.credentials.self(), peer())) {
    in_ = connection;
    in_->socket.non_blocking(true);
    return activate();
  }
  stop_dialling();
  out_ = connection;
  outbox_.rewind();
  greeted_ = out_->open_with(hub_.credentials.greet(Role::welcome, peer(), connection->greeting.nonce));
  if (!greeted_) return hang_up();
  establish();
}

void TcpLink::establish() {
  state_ = State::established;
  dialler_ = nullptr;
  drop(in_);
  in_ = out_;
  outbox_.confirm();
  activate();
}

void TcpLink::hang_up() {
  end();
  hub_.directory.on_hang_up(peer());
}

void TcpLink::end() {
  state_ = State::ended;
  drop(in_);
  stop_dialling();
  outbox_.discard();
  activate();
}

bool TcpLink::advance(Sink* sink) {
  was_busy_ = std::exchange(has_news_, false);
  was_busy_ |= read(sink);
  was_busy_ |= write();
  if (outbox_.has_unsent()) return was_busy_;
  if (sink == nullptr && state_ == State::established && !std::exchange(sent_last_byte_, true)) {
    // Closing now would answer a late arrival with a reset, which destroys what the peer has not read yet.
    std::error_code ignored;
    out_->socket.shutdown(Socket::shutdown_send, ignored);
    if (hub_.directory.has_parted(peer())) end();
  } else if (sink != nullptr && completion_ != nullptr) {
    std::exchange(completion_, nullptr)->on_complete();
    was_busy_ = true;
  }
  return was_busy_;
}

std::array<asio::const_buffer, 2> TcpLink::writable() const {
  const auto [copied, borrowed] = outbox_.writable();
  return {asio::buffer(copied.data(), copied.size()), asio::buffer(borrowed.data(), borrowed.size())};
}

bool TcpLink::write() {
  if (!can_write()) return false;
  const auto pieces = writable();
  std::error_code error;
  outbox_.written(pieces[1].size() == 0 ? out_->socket.send(pieces[0], 0, error) : out_->socket.send(pieces, 0, error));
  if (error == asio::error::would_block) return false;
  if (!error) return true;
  check_hang_up(error);
  if (state_ == State::established) {
    hang_up();
  } else {
    greeted_ = false;  // the dialler will find that out too
  }
  return true;
}

bool TcpLink::read(Sink* sink) {
  if (!in_) return false;
  // Not done in establish(), which can run while the inbox is delivering from the other connection.
  if (in_ == out_ && !std::exchange(reads_kept_connection_, true)) inbox_.expect_repeat();
  const std::span<std::byte> gap = sink != nullptr ? inbox_.gap() : std::span<std::byte>();
  std::byte* const scratch = hub_.scratch.get();
  std::error_code error;
  const std::size_t bytes =
      gap.empty()
          ? in_->socket.receive(asio::buffer(scratch, Hub::scratch_size), 0, error)
          : in_->socket.receive(
                std::array{asio::buffer(gap.data(), gap.size()), asio::buffer(scratch, read_ahead_of_body)}, 0, error);
  if (error == asio::error::would_block) return false;
  if (error) {
    check_hang_up(error);
    if (state_ == State::established) {
      hang_up();
    } else {
      drop(in_);  // the peer has moved to our connection
    }
  } else if (sink != nullptr) {
    const std::size_t in_place = std::min(bytes, gap.size());
    if (in_place != 0) inbox_.filled(in_place, *sink);
    inbox_.take({scratch, bytes - in_place}, *sink);
  }
  return true;
}

void TcpLink::check_hang_up(std::error_code error) const {
  if (!is_hang_up(error)) throw std::system_error(error, text("the TCP connection to rank ", peer().rank, " failed"));
}

void TcpLink::activate() {
  has_news_ = true;
  if (!std::exchange(active_, true)) hub_.active.push_back(this);
}

bool TcpLink::rest() {
  if (has_news_ || was_busy_) return false;
  if (in_) await(in_, Socket::wait_read, in_->awaiting_data);
  if (can_write()) await(out_, Socket::wait_write, out_->awaiting_room);
  active_ = false;
  return true;
}

void TcpLink::await(const ConnectionPtr& connection, Socket::wait_type what, bool& awaiting) {
  if (std::exchange(awaiting, true)) return;
  // An error shows again in the read or write that follows.
  connection->socket.async_wait(what, [this, connection, &awaiting](std::error_code /*error*/) {
    awaiting = false;
    activate();
  });
}

}  // namespace weft::tcp
