// The launcher's end of one rank's control channel.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <string>
#include <utility>

#include <asio/write.hpp>

#include "bootstrap/protocol.hpp"
#include "tools/mpiexec/pipe_reader.hpp"

namespace weft::launch {

class RankChannel {
 public:
  struct Handlers {
    std::function<void(const control::Message&)> on_message;  // may throw
    std::function<void(const std::exception&)> on_fault;      // no message follows it
    std::function<void()> on_end;
  };

  RankChannel(Pipe pipe, Handlers handlers)
      : handlers_(std::move(handlers)),
        reader_(std::move(pipe), [this](std::string_view bytes) { on_data(bytes); }, handlers_.on_end) {
    reader_.read();
  }

  void send(const control::Message& message) {
    unsent_.push_back(control::encode(message));
    if (unsent_.size() == 1) write_next();
  }

  // Delivers the messages that have been sent, and then ends.
  void finish() { reader_.finish(); }

 private:
  void on_data(std::string_view bytes) {
    if (faulty_) return;
    decoder_.feed(bytes);
    try {
      while (const std::optional<control::Message> message = decoder_.next()) handlers_.on_message(*message);
      reader_.read();
    } catch (const std::exception& fault) {
      faulty_ = true;
      handlers_.on_fault(fault);
    }
  }

  // A write fails only if the rank is gone, and its ending tells more.
  void write_next() {
    asio::async_write(reader_.pipe(), asio::buffer(unsent_.front()), [this](std::error_code, std::size_t) {
      unsent_.pop_front();
      if (!unsent_.empty()) write_next();
    });
  }

  Handlers handlers_;
  control::Decoder decoder_;
  std::deque<std::string> unsent_;
  bool faulty_ = false;
  PipeReader reader_;
};

}  // namespace weft::launch
