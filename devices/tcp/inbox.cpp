#include "devices/tcp/inbox.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "platform/text.hpp"

namespace weft::tcp {

void Inbox::filled(std::size_t bytes, Sink& sink) {
  received_ += bytes;
  gap_ = gap_.subspan(bytes);
  if (!gap_.empty()) return;
  ++packets_delivered_;
  sink.deliver(link_, header_, body_);
  unplaced_.reset();
}

void Inbox::take(std::span<const std::byte> bytes, Sink& sink) {
  bytes = bytes.subspan(skip_repeated(bytes));
  while (!bytes.empty()) bytes = bytes.subspan(gap_.empty() ? start_packet(bytes, sink) : continue_body(bytes, sink));
}

std::size_t Inbox::skip_repeated(std::span<const std::byte> bytes) {
  const std::size_t used = std::min<std::uint64_t>(repeated_, bytes.size());
  repeated_ -= used;
  return used;
}

std::size_t Inbox::continue_body(std::span<const std::byte> bytes, Sink& sink) {
  const std::size_t used = std::min(gap_.size(), bytes.size());
  std::memcpy(gap_.data(), bytes.data(), used);
  filled(used, sink);
  return used;
}

std::size_t Inbox::start_packet(std::span<const std::byte> bytes, Sink& sink) {
  const std::size_t used = std::min(sizeof(Header) - header_bytes_, bytes.size());
  std::memcpy(reinterpret_cast<std::byte*>(&header_) + header_bytes_, bytes.data(), used);
  received_ += used;
  header_bytes_ = (header_bytes_ + used) % sizeof(Header);
  if (header_bytes_ != 0) return used;

  const std::size_t length = header_.length;
  if (length > max_packet) {
    throw std::runtime_error(
        text("rank ", link_.peer().rank, " announced a packet of ", length, " bytes; the limit is ", max_packet));
  }
  if (length <= bytes.size() - used) {
    received_ += length;
    ++packets_delivered_;
    sink.deliver(link_, header_, bytes.data() + used);
    return used + length;
  }
  body_ = sink.place(link_, header_);
  if (body_ == nullptr) {
    unplaced_ = std::make_unique_for_overwrite<std::byte[]>(length);
    body_ = unplaced_.get();
  }
  gap_ = {body_, length};
  return used;
}

}  // namespace weft::tcp
