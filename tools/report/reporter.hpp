// The launcher's side of --report and --trace: it keeps the journal while the job runs, and writes the files after.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bootstrap/journal.hpp"
#include "platform/shared_space.hpp"

namespace weft::sim {
class Simulation;
}

namespace weft::recording {

struct Request {
  std::optional<std::string> page;
  std::optional<std::string> trace;
  std::size_t most_events;
  std::string command;
  std::string setting;
};

class Reporter {
 public:
  // Make it before the first rank starts. Throws if a file cannot be written.
  Reporter(Request request, const SharedSpace& space, int ranks);

  // What the launcher has told the user.
  void note_words(std::string words);
  void note_ending(int rank) { endings_[rank] = journal_.real_time(); }
  void note_spawn() { has_spawned_ = true; }

  // Call it once the ranks have ended. Says on standard error what went wrong, and then returns false.
  bool write(int status, const sim::Simulation* simulation);

 private:
  const Request request_;
  const journal::Journal journal_;
  std::vector<journal::Time> endings_;
  std::vector<std::string> words_;
  std::size_t words_left_out_ = 0;
  bool has_spawned_ = false;
};

}  // namespace weft::recording
