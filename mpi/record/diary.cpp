#include "mpi/record/diary.hpp"

namespace weft {

using journal::Contact;
using journal::Event;
using journal::Kind;
using journal::Span;

Event* Diary::next_event() {
  polling_ = nullptr;
  if (own_.is_sketched) return nullptr;
  if (room_.empty()) room_ = journal_.take_events();
  if (room_.empty()) {
    own_.sketched_from = own_.latest;
    own_.is_sketched = true;
    return nullptr;
  }
  Event& event = room_.front();
  room_ = room_.subspan(1);
  event.rank = rank_;
  return &event;
}

void Diary::add(const Span& span, bool polled_in_vain) {
  if (polled_in_vain && polling_ != nullptr && span.begin - polling_->end <= polling_gap) return polling_->extend(span);
  Event* const event = next_event();
  if (event == nullptr) return sketch(span);
  event->span = span;
  event->kind.store(Kind::span, std::memory_order_release);
  if (polled_in_vain) polling_ = &event->span;
}

void Diary::add(Kind kind, journal::Purpose purpose, const Contact& contact) {
  Event* const event = next_event();
  if (event == nullptr) return;
  event->purpose = purpose;
  event->contact = contact;
  event->kind.store(kind, std::memory_order_release);
}

// Whenever the sketch is full, its spans are joined in pairs, and those to come are made as wide.
void Diary::sketch(const Span& span) {
  const std::span<Span> spans = journal_.sketch(rank_);
  std::uint32_t count = own_.sketch_spans;
  if (count > 0 && span.end - spans[count - 1].begin <= sketch_width_) return spans[count - 1].extend(span);
  if (count == spans.size()) {
    count /= 2;
    for (std::size_t index = 0; index < count; ++index) {
      spans[index] = spans[2 * index];
      spans[index].extend(spans[2 * index + 1]);
    }
    sketch_width_ = (span.end - spans.front().begin) / count;
  }
  spans[count] = span;
  own_.sketch_spans = count + 1;
}

}  // namespace weft
