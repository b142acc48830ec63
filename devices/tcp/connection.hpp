// One socket, shared by its owner and by the handlers that wait on it.
#pragma once

#include <memory>
#include <string>
#include <system_error>
#include <utility>

// Asio 1.22 needs <utility> first.
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/read.hpp>

#include "devices/tcp/greeting.hpp"
#include "platform/sockets.hpp"

namespace weft::tcp {

// Naming the executor spares each operation a layer of type erasure.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;

struct Connection {
  explicit Connection(Socket opened) : socket(std::move(opened)) { keep_from_children(socket.native_handle()); }
  explicit Connection(asio::io_context& io) : socket(io) {}

  // Sends this end's greeting, and readies the socket for packets. False if the other end has gone.
  bool open_with(const Greeting& own) {
    std::error_code error;
    socket.non_blocking(true, error);
    if (!error) socket.set_option(asio::ip::tcp::no_delay(true), error);
    // The first bytes on a socket always fit its buffer.
    return !error && socket.send(asio::buffer(&own, sizeof own), 0, error) == sizeof own;
  }

  // Reads the other end's greeting and not a byte more. `handler(bool arrived)` must keep this object alive.
  template <class Handler>
  void read_greeting(Handler handler) {
    asio::async_read(socket, asio::buffer(&greeting, sizeof greeting),
                     [this, handler = std::move(handler)](std::error_code error, std::size_t /*bytes*/) {
                       handler(!error && socket.is_open());
                     });
  }

  // Also ends the waits, whose handlers then let go of this object.
  void close() {
    std::error_code ignored;
    socket.close(ignored);
  }

  Socket socket;
  Greeting greeting;  // the other end's
  std::string dialled_host;
  bool awaiting_data = false;
  bool awaiting_room = false;
};

using ConnectionPtr = std::shared_ptr<Connection>;

// Whether an error says that the other end has gone, and not that something is wrong at this one.
inline bool is_hang_up(std::error_code error) {
  return error == asio::error::eof || error == asio::error::connection_reset ||
         error == asio::error::connection_aborted || error == asio::error::broken_pipe;
}

}  // namespace weft::tcp
