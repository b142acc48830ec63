#include "devices/tcp/dialler.hpp"

#include <algorithm>
#include <asio/post.hpp>

#include "platform/text.hpp"

namespace weft::tcp {
namespace {

// The peer's system answers however busy the peer is. The welcome has no limit, as it takes the peer's next MPI call.
constexpr std::chrono::seconds time_to_connect{20};

}  // namespace

Dialler::Dialler(asio::io_context& io, PeerId self, PeerId peer, const Contact& contact, Handlers handlers)
    : io_(io),
      credentials_(self, contact.secret),
      peer_(peer),
      port_(contact.address.port),
      hello_(credentials_.greet(Role::hello, peer, contact.address.challenge)),
      handlers_(std::move(handlers)),
      timer_(io) {
  for (const std::string& host : contact.address.hosts) {
    attempts_.push_back({host, std::make_shared<Connection>(io)});
  }
}

std::shared_ptr<Dialler> Dialler::dial(asio::io_context& io, PeerId self, PeerId peer, const Contact& contact,
                                       Handlers handlers) {
  auto dialler = std::make_shared<Dialler>(io, self, peer, contact, std::move(handlers));
  for (Attempt& attempt : dialler->attempts_) dialler->start(attempt);
  dialler->timer_.expires_after(time_to_connect);
  dialler->timer_.async_wait([dialler](std::error_code /*cancelled*/) {
    for (Attempt& attempt : dialler->attempts_) {
      if (!attempt.is_connected) dialler->give_up(attempt, Failure::unreachable, "no answer");
    }
  });
  return dialler;
}

void Dialler::start(Attempt& attempt) {
  const auto handler = [self = shared_from_this(), &attempt, kept = attempt.connection](std::error_code error) {
    if (attempt.connection) self->on_connected(attempt, error);
  };
  std::error_code error;
  const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(attempt.host, error), port_);
  Socket& socket = attempt.connection->socket;
  if (!error) socket.open(endpoint.protocol(), error);
  if (error) return asio::post(io_, [handler, error] { handler(error); });
  keep_from_children(socket.native_handle());
  socket.async_connect(endpoint, handler);
}

void Dialler::on_connected(Attempt& attempt, std::error_code error) {
  if (error && !is_hang_up(error)) {
    return give_up(attempt, error == asio::error::connection_refused ? Failure::refused : Failure::unreachable,
                   error.message());
  }
  const ConnectionPtr connection = attempt.connection;
  if (error || !connection->open_with(hello_)) return on_answer(attempt, false);
  attempt.is_connected = true;
  connection->read_greeting([self = shared_from_this(), &attempt, connection](bool arrived) {
    if (attempt.connection) self->on_answer(attempt, arrived);
  });
  if (attempts_.size() == 1 && handlers_.on_greeted) handlers_.on_greeted(connection);
}

void Dialler::on_answer(Attempt& attempt, bool arrived) {
  const Greeting& answer = attempt.connection->greeting;
  if (!arrived || !credentials_.trusts(answer, Role::welcome, hello_.nonce) || answer.sender() != peer_) {
    return give_up(attempt, Failure::unproved, "what listens there does not prove the secret");
  }
  const ConnectionPtr proved = std::exchange(attempt.connection, nullptr);
  proved->dialled_host = attempt.host;
  cancel();
  handlers_.on_proved(proved);
}

void Dialler::give_up(Attempt& attempt, Failure failure, const std::string& why) {
  if (!attempt.connection) return;
  std::exchange(attempt.connection, nullptr)->close();
  best_ = std::max(best_, failure);
  whys_ += text(whys_.empty() ? "" : "; ", attempt.host, " port ", port_, ": ", why);
  if (std::ranges::any_of(attempts_, [](const Attempt& each) { return each.connection != nullptr; })) return;
  timer_.cancel();
  handlers_.on_failed(best_, whys_);
}

void Dialler::time_out() {
  for (Attempt& attempt : attempts_) give_up(attempt, Failure::unreachable, "no answer");
}

void Dialler::cancel() {
  timer_.cancel();
  for (Attempt& attempt : attempts_) {
    if (attempt.connection) std::exchange(attempt.connection, nullptr)->close();
  }
}

}  // namespace weft::tcp
