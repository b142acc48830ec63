// Reads a child's pipe to its end, at the pace that its user sets.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>

#include "platform/children.hpp"

namespace weft::launch {

class PipeReader {
 public:
  using OnData = std::function<void(std::string_view)>;

  PipeReader(Pipe pipe, OnData on_data, std::function<void()> on_end)
      : pipe_(std::move(pipe)), on_data_(std::move(on_data)), on_end_(std::move(on_end)) {}

  Pipe& pipe() { return pipe_; }

  // Asks for one more call of on_data or on_end.
  void read() {
    if (reading_ || finishing_) return;
    reading_ = true;
    pipe_.async_read_some(asio::buffer(buffer_), [this](std::error_code error, std::size_t bytes) {
      reading_ = false;
      const bool last = finishing_ || error;
      finishing_ = last;
      if (bytes != 0 || !last) on_data_({buffer_.data(), bytes});
      if (last) drain();
    });
  }

  // Delivers what the pipe holds now and then ends, although something that the child started may keep it open.
  void finish() {
    if (std::exchange(finishing_, true)) return;
    if (reading_) {
      pipe_.cancel();
    } else {
      drain();
    }
  }

 private:
  // No pipe holds more, and a writer that never stops must not keep us here.
  static constexpr std::size_t max_drained = std::size_t{1} << 20;

  void drain() {
    for (std::size_t drained = 0; drained < max_drained;) {
      const std::size_t bytes = read_available(pipe_, buffer_);
      if (bytes == 0) break;
      on_data_({buffer_.data(), bytes});
      drained += bytes;
    }
    pipe_.close();
    on_end_();
  }

  Pipe pipe_;
  OnData on_data_;
  std::function<void()> on_end_;
  bool reading_ = false;
  bool finishing_ = false;
  std::array<char, std::size_t{32} * 1024> buffer_;  // not initialised, so that a silent child costs no memory
};

}  // namespace weft::launch
