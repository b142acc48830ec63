// Accepts connections, and passes on those that prove the job's secret. Any other costs a descriptor for a few
// seconds, and nothing waits for it.
#pragma once

#include <chrono>
#include <deque>
#include <functional>

#include "devices/tcp/connection.hpp"

// After connection.hpp, which prepares for Asio.
#include <asio/steady_timer.hpp>

namespace weft::tcp {

// A listener drops connections when too many are unproved, so a caller tries this often.
inline constexpr int max_dials = 8;

class Listener {
 public:
  using Admit = std::function<void(const ConnectionPtr&)>;

  Listener(asio::io_context& io, const Credentials& credentials, Admit admit);

  Address address() const;
  void close();

 private:
  struct Stranger {
    ConnectionPtr connection;
    std::chrono::steady_clock::time_point deadline;
  };

  void accept_next();
  void examine(const ConnectionPtr& connection);
  void drop_oldest();
  void await_deadline();

  const Credentials& credentials_;
  Admit admit_;
  Nonce challenge_ = fresh_nonce();
  asio::basic_socket_acceptor<asio::ip::tcp, Executor> acceptor_;
  asio::steady_timer timer_;
  std::deque<Stranger> strangers_;  // oldest first
};

}  // namespace weft::tcp
