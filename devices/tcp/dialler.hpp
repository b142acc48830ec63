// Finds the address at which a listener can really be reached. All are tried at once, and the first to prove the secret
// wins, so neither a dead address nor another program that answers costs any time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "devices/tcp/connection.hpp"

// After connection.hpp, which prepares for Asio.
#include <asio/steady_timer.hpp>

namespace weft::tcp {

class Dialler : public std::enable_shared_from_this<Dialler> {
 public:
  // What the most promising address did, from worst to best.
  enum class Failure { unreachable, refused, unproved };

  struct Handlers {
    // Our hello has left, if there is only one address. Whoever listens there has proved nothing yet.
    std::function<void(const ConnectionPtr&)> on_greeted;
    std::function<void(const ConnectionPtr&)> on_proved;
    std::function<void(Failure, const std::string& why)> on_failed;
  };

  // No handler is called from here. Use dial().
  Dialler(asio::io_context& io, PeerId self, PeerId peer, const Contact& contact, Handlers handlers);
  static std::shared_ptr<Dialler> dial(asio::io_context& io, PeerId self, PeerId peer, const Contact& contact,
                                       Handlers handlers);

  // Fails now, unless it is over.
  void time_out();
  // Closes all that is unproved. No handler is called after it.
  void cancel();

 private:
  struct Attempt {
    std::string host;
    ConnectionPtr connection;  // null once it has failed
    bool is_connected = false;
  };

  void start(Attempt& attempt);
  void on_connected(Attempt& attempt, std::error_code error);
  void on_answer(Attempt& attempt, bool arrived);
  void give_up(Attempt& attempt, Failure failure, const std::string& why);

  asio::io_context& io_;
  const Credentials credentials_;
  const PeerId peer_;
  const std::uint16_t port_;
  const Greeting hello_;
  const Handlers handlers_;
  std::vector<Attempt> attempts_;
  asio::steady_timer timer_;
  Failure best_ = Failure::unreachable;
  std::string whys_;
};

}  // namespace weft::tcp
