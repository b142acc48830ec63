// The connection between an agent and whoever started or invited it. It carries frames, and notices silence.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include <asio/steady_timer.hpp>

#include "platform/text.hpp"
#include "tools/mpiexec/conduit.hpp"
#include "tools/mpiexec/frames.hpp"

namespace weft::launch {

class Trunk {
 public:
  struct Handlers {
    std::function<void(Frame)> on_frame;                 // may throw
    std::function<void(const std::string& why)> on_end;  // the last call; `why` is empty if the other end closed
  };

  // The end that has a `patience`, in seconds, tells the other. `from` and `to` may be the same.
  Trunk(asio::io_context& io, ConduitPtr from, ConduitPtr to, int patience, Handlers handlers)
      : from_(std::move(from)), to_(std::move(to)), timer_(io), patience_(patience), handlers_(std::move(handlers)) {
    from_->listen([this](std::string_view bytes) { on_data(bytes); }, [this] { end(""); });
    to_->write(opening_line(), nullptr);
    from_->read();
    beat();
  }

  void hand_over(Handlers handlers) { handlers_ = std::move(handlers); }
  int patience() const { return patience_; }
  bool has_opened() const { return decoder_.has_opened(); }

  void send(const Frame& frame, Conduit::Action on_written = nullptr) {
    if (!has_ended_) to_->write(encode(frame), std::move(on_written));
  }

  void end(const std::string& why) {
    if (std::exchange(has_ended_, true)) return;
    timer_.cancel();
    to_->close();
    handlers_.on_end(why);
  }

 private:
  void on_data(std::string_view bytes) {
    silent_beats_ = 0;
    decoder_.feed(bytes);
    try {
      for (std::optional<Frame> frame; !has_ended_ && (frame = decoder_.next());) {
        if (frame->kind != Frame::Kind::beat) {
          handlers_.on_frame(std::move(*frame));
        } else if (patience_ == 0) {
          patience_ = frame->number;
        }
      }
    } catch (const std::exception& fault) {
      end(fault.what());
    }
    if (!has_ended_) from_->read();
  }

  // Silence is counted in our own beats, so time in which this machine stood still is not held against the other.
  void beat() {
    if (has_ended_) return;
    if (has_opened() && patience_ > 0 && silent_beats_++ >= patience_) {
      return end(text("it has not answered for ", patience_, " seconds"));
    }
    send({.kind = Frame::Kind::beat, .number = patience_});
    timer_.expires_after(std::chrono::seconds(1));
    timer_.async_wait([this](std::error_code cancelled) {
      if (!cancelled) beat();
    });
  }

  const ConduitPtr from_;
  const ConduitPtr to_;
  asio::steady_timer timer_;
  int patience_;
  int silent_beats_ = 0;
  bool has_ended_ = false;
  FrameDecoder decoder_;
  Handlers handlers_;
};

}  // namespace weft::launch
