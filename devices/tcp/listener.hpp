// Accepts connections, and passes on those that prove the job's secret. Any other costs a descriptor for a few
// seconds, and nothing waits for it.
#pragma once

#include <chrono>
#include <deque>
#include <functional>

#include "devices/tcp/connection.hpp"
#include "devices/tcp/reach.hpp"

// After connection.hpp, which prepares for Asio.
#include <asio/steady_timer.hpp>

namespace weft::tcp {

// A listener drops connections when too many are unproved, so a caller tries this often.
inline constexpr int max_dials = 8;

class Listener {
 public:
  using Admit = std::function<void(const ConnectionPtr&)>;

  Listener(asio::io_context& io, const Credentials& credentials, const Reach& reach, Admit admit,
           const Nonce& challenge = fresh_nonce());

  Address address() const;
  void close();

 private:
  struct Stranger {
    ConnectionPtr connection;
    std::chrono::steady_clock::time_point deadline;
  };

  using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, Executor>;

  std::error_code listen(asio::io_context& io, const Reach& reach, int port);
  void accept_next(Acceptor& acceptor);
  void examine(const ConnectionPtr& connection);
  void drop_oldest();
  void await_deadline();

  const Credentials& credentials_;
  Admit admit_;
  Nonce challenge_;
  std::deque<Acceptor> acceptors_;  // one for each address, on the same port
  asio::steady_timer timer_;
  std::deque<Stranger> strangers_;  // oldest first
};

}  // namespace weft::tcp
