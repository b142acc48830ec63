#include "devices/tcp/listener.hpp"

namespace weft::tcp {
namespace {

// A rank that is dropped by either limit dials again.
constexpr std::size_t max_strangers = 64;
constexpr std::chrono::seconds time_to_greet{5};

}  // namespace

Listener::Listener(asio::io_context& io, const Credentials& credentials, Admit admit)
    : credentials_(credentials), admit_(std::move(admit)), acceptor_(io), timer_(io) {
  const asio::ip::tcp::endpoint any_port(asio::ip::make_address(loopback), 0);
  try {
    acceptor_.open(any_port.protocol());
    keep_from_children(acceptor_.native_handle());
    acceptor_.bind(any_port);
    acceptor_.listen(longest_listen_queue);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot listen for TCP connections on loopback");
  }
  accept_next();
}

Address Listener::address() const {
  const asio::ip::tcp::endpoint endpoint = acceptor_.local_endpoint();
  return {endpoint.address().to_string(), endpoint.port(), challenge_};
}

void Listener::close() {
  acceptor_.close();
  while (!strangers_.empty()) drop_oldest();
}

void Listener::accept_next() {
  acceptor_.async_accept([this](std::error_code error, Socket socket) {
    if (!acceptor_.is_open()) return;
    if (error && !is_hang_up(error)) throw std::system_error(error, "cannot accept a TCP connection");
    if (!error) examine(std::make_shared<Connection>(std::move(socket)));
    accept_next();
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
