#include "devices/tcp/outbox.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace weft::tcp {

std::byte* Outbox::reserve(std::size_t body_bytes) {
  const std::size_t needed = end_ + sizeof(Header) + body_bytes;
  if (needed > capacity_) {
    capacity_ = std::max(needed, 2 * end_);
    auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity_);
    std::copy_n(copied_.get(), end_, larger.get());
    copied_ = std::move(larger);
  }
  return copied_.get() + end_ + sizeof(Header);
}

void Outbox::commit(const Header& header) {
  add_header(header);
  end_ += header.length;
}

void Outbox::lend(const Header& header, std::span<const std::byte> body) {
  reserve(0);
  add_header(header);
  borrowed_ = body;
}

void Outbox::add_header(const Header& header) {
  std::memcpy(copied_.get() + end_, &header, sizeof header);
  end_ += sizeof header;
}

Outbox::Pieces Outbox::writable() const {
  return {std::span(copied_.get() + sent_, end_ - sent_), confirmed_ ? borrowed_ : borrowed_.first(0)};
}

void Outbox::written(std::size_t bytes) {
  const std::size_t of_copied = std::min(bytes, end_ - sent_);
  sent_ += of_copied;
  borrowed_ = borrowed_.subspan(bytes - of_copied);
  forget_sent();
}

void Outbox::confirm() {
  confirmed_ = true;
  forget_sent();
}

void Outbox::discard() {
  sent_ = end_;
  borrowed_ = {};
  confirm();
}

void Outbox::forget_sent() {
  if (!confirmed_ || sent_ != end_) return;
  sent_ = end_ = 0;
  if (capacity_ <= idle_capacity) return;
  copied_.reset();
  capacity_ = 0;
}

}  // namespace weft::tcp
