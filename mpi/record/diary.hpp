// One rank's writing in the journal: every event while there is room, and from then on a sketch of its spans.
#pragma once

#include <span>

#include "bootstrap/journal.hpp"

namespace weft {

class Diary {
 public:
  // Polls that follow each other this closely are a loop that waits.
  static constexpr journal::Time polling_gap = 2'000'000;

  Diary(const journal::Journal& journal, int rank) : journal_(journal), rank_(rank), own_(journal.ranks()[rank]) {}

  // A run of spans that each `polled_in_vain` becomes one, as a loop would else use up all events in moments.
  void add(const journal::Span& span, bool polled_in_vain);
  void add(journal::Kind kind, journal::Purpose purpose, const journal::Contact& contact);

 private:
  journal::Event* next_event();
  void sketch(const journal::Span& span);

  const journal::Journal& journal_;
  const int rank_;
  journal::Rank& own_;
  std::span<journal::Event> room_;
  journal::Span* polling_ = nullptr;
  journal::Time sketch_width_ = 0;
};

}  // namespace weft
