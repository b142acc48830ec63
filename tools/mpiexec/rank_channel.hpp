// The launcher's end of one rank's control channel.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <utility>

#include "bootstrap/protocol.hpp"
#include "tools/mpiexec/conduit.hpp"

namespace weft::launch {

class RankChannel {
 public:
  struct Handlers {
    std::function<void(const control::Message&)> on_message;  // may throw
    std::function<void(const std::exception&)> on_fault;      // no message follows it
    std::function<void()> on_end;
  };

  RankChannel(ConduitPtr conduit, Handlers handlers) : handlers_(std::move(handlers)), conduit_(std::move(conduit)) {
    conduit_->listen([this](std::string_view bytes) { on_data(bytes); }, handlers_.on_end);
    conduit_->read();
  }

  void send(const control::Message& message) { conduit_->write(control::encode(message), nullptr); }

  // Delivers the messages that have been sent, and then ends.
  void finish() { conduit_->finish(); }

 private:
  void on_data(std::string_view bytes) {
    if (faulty_) return;
    decoder_.feed(bytes);
    try {
      while (const std::optional<control::Message> message = decoder_.next()) handlers_.on_message(*message);
      conduit_->read();
    } catch (const std::exception& fault) {
      faulty_ = true;
      handlers_.on_fault(fault);
    }
  }

  Handlers handlers_;
  control::Decoder decoder_;
  bool faulty_ = false;
  ConduitPtr conduit_;
};

}  // namespace weft::launch
