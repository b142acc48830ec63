// The Conduit over a child's pipe, or over a socket.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <type_traits>
#include <utility>

#include <asio/write.hpp>

#include "platform/children.hpp"
#include "tools/mpiexec/conduit.hpp"

namespace weft::launch {

template <class Carrier>
class StreamConduit final : public Conduit {
 public:
  explicit StreamConduit(Carrier carrier) : carrier_(std::move(carrier)) {}

  void read() override {
    if (reading_ || finishing_) return;
    reading_ = true;
    carrier_.async_read_some(asio::buffer(buffer_), [this](std::error_code error, std::size_t bytes) {
      reading_ = false;
      const bool last = finishing_ || error;
      finishing_ = last;
      if (bytes != 0 || !last) on_data_({buffer_.data(), bytes});
      if (last) drain();
    });
  }

  void finish() override {
    if (std::exchange(finishing_, true)) return;
    std::error_code ignored;
    if (reading_) {
      carrier_.cancel(ignored);
    } else {
      drain();
    }
  }

  void write(std::string bytes, Action on_written) override {
    unsent_.emplace_back(std::move(bytes), std::move(on_written));
    if (unsent_.size() == 1) write_next();
  }

  void close() override {
    std::error_code ignored;
    carrier_.close(ignored);
  }

 private:
  // No pipe holds more, and a writer that never stops must not keep us here.
  static constexpr std::size_t max_drained = std::size_t{1} << 20;

  void drain() {
    if constexpr (std::is_same_v<Carrier, Pipe>) {
      for (std::size_t drained = 0; carrier_.is_open() && drained < max_drained;) {
        const std::size_t bytes = read_available(carrier_, buffer_);
        if (bytes == 0) break;
        on_data_({buffer_.data(), bytes});
        drained += bytes;
      }
    }
    close();
    on_end_();
  }

  void write_next() {
    asio::async_write(carrier_, asio::buffer(unsent_.front().first), [this](std::error_code, std::size_t) {
      const Action on_written = std::move(unsent_.front().second);
      unsent_.pop_front();
      if (!unsent_.empty()) write_next();
      if (on_written) on_written();
    });
  }

  Carrier carrier_;
  std::deque<std::pair<std::string, Action>> unsent_;
  bool reading_ = false;
  bool finishing_ = false;
  std::array<char, std::size_t{32} * 1024> buffer_;  // not initialised, so that a silent child costs no memory
};

}  // namespace weft::launch
