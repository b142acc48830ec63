// All that the page and the trace tell of a run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/link_load.hpp"
#include "tools/report/messages.hpp"
#include "tools/report/recording.hpp"

namespace weft::recording {

// What the launcher knows.
struct Circumstances {
  std::string command;
  std::string setting;  // the device, or the simulated network
  int status = 0;
  std::vector<std::string> words;  // that it has shown
  std::vector<std::string> notes;  // on what the recording lacks
  std::optional<std::vector<sim::LinkLoad>> links;
};

struct Run {
  const Circumstances& circumstances;
  const Recording& recording;
  std::vector<Message> messages = pair_messages(recording);
};

using Write = std::function<void(std::string_view bytes)>;

// One page that needs no other file.
void write_page(const Run& run, const Write& write);
// In the Trace Event format.
void write_trace(const Run& run, const Write& write);

}  // namespace weft::recording
