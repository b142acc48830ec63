// Joins the two ends of each message.
#pragma once

#include <algorithm>
#include <vector>

#include "tools/report/recording.hpp"

namespace weft::recording {

struct Message {
  // A poll stamps all that it finds with its own start, which may be a moment before the last was sent.
  Time arrival() const { return std::max(match->time, send->time); }

  int from;
  int to;
  const Contact* send;
  const Contact* match;  // null if none was recorded
};

// By sender, and then in the order of sending. They point into `recording`.
std::vector<Message> pair_messages(const Recording& recording);

}  // namespace weft::recording
