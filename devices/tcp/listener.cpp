#include "devices/tcp/listener.hpp"

#include "platform/text.hpp"

namespace weft::tcp {
namespace {

// A rank that is dropped by either limit dials again.
constexpr std::size_t max_strangers = 64;
constexpr std::chrono::seconds time_to_greet{5};

}  // namespace

Listener::Listener(asio::io_context& io, const Credentials& credentials, const Reach& reach, Admit admit,
                   const Nonce& challenge)
    : credentials_(credentials), admit_(std::move(admit)), challenge_(challenge), timer_(io) {
  const auto [first, last] = reach.ports;
  // A port that the system picks for one address may be taken on another.
  const int tries = first == 0 ? max_dials : last - first + 1;
  std::error_code error = asio::error::address_in_use;
  for (int tried = 0; tried < tries && error == asio::error::address_in_use; ++tried) {
    error = listen(io, reach, first == 0 ? 0 : first + tried);
  }
  if (error) {
    const std::string ports = first == 0 ? "" : text(", ports ", first, " to ", last);
    throw std::system_error(error, text("cannot listen for TCP connections on ", reach.addresses.front(), ports));
  }
  for (Acceptor& acceptor : acceptors_) accept_next(acceptor);
}

// An address that cannot be used, as a new IPv6 one at first, is left out.
std::error_code Listener::listen(asio::io_context& io, const Reach& reach, int port) {
  acceptors_.clear();
  std::error_code error;
  for (const std::string& host : reach.addresses) {
    const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(host), static_cast<std::uint16_t>(port));
    Acceptor acceptor(io);
    acceptor.open(endpoint.protocol(), error);
    if (error) continue;
    keep_from_children(acceptor.native_handle());
    if (reach.ports.first != 0) allow_recent_port(acceptor.native_handle());
    acceptor.bind(endpoint, error);
    if (!error) acceptor.listen(longest_listen_queue, error);
    if (error == asio::error::address_in_use) return error;
    if (!error) port = acceptors_.emplace_back(std::move(acceptor)).local_endpoint().port();
  }
  return acceptors_.empty() ? error : std::error_code();
}

Address Listener::address() const {
  Address address{{}, acceptors_.front().local_endpoint().port(), challenge_};
  for (const Acceptor& acceptor : acceptors_) address.hosts.push_back(acceptor.local_endpoint().address().to_string());
  return address;
}

void Listener::close() {
  for (Acceptor& acceptor : acceptors_) acceptor.close();
  while (!strangers_.empty()) drop_oldest();
}

void Listener::accept_next(Acceptor& acceptor) {
  acceptor.async_accept([this, &acceptor](std::error_code error, Socket socket) {
    if (!acceptor.is_open()) return;
    if (error && !is_hang_up(error)) throw std::system_error(error, "cannot accept a TCP connection");
    if (!error) examine(std::make_shared<Connection>(std::move(socket)));
    accept_next(acceptor);
  });
}

void Listener::examine(const ConnectionPtr& connection) {
  if (strangers_.size() == max_strangers) drop_oldest();
  strangers_.push_back({connection, std::chrono::steady_clock::now() + time_to_greet});
  if (strangers_.size() == 1) await_deadline();
  connection->read_greeting([this, connection](bool arrived) {
    std::erase_if(strangers_, [&](const Stranger& stranger) { return stranger.connection == connection; });
    if (arrived && credentials_.trusts(connection->greeting, Role::hello, challenge_)) admit_(connection);
  });
}

void Listener::drop_oldest() {
  strangers_.front().connection->close();
  strangers_.pop_front();
}

void Listener::await_deadline() {
  timer_.expires_at(strangers_.front().deadline);
  timer_.async_wait([this](std::error_code replaced) {
    if (replaced) return;
    while (!strangers_.empty() && strangers_.front().deadline <= std::chrono::steady_clock::now()) drop_oldest();
    if (!strangers_.empty()) await_deadline();
  });
}

}  // namespace weft::tcp
