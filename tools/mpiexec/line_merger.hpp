// Merges the output of many sources into one stream. A line shows as soon as it begins, and the other sources wait
// until it ends, so lines of any length never mix.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::launch {

class LineMerger {
 public:
  // Returns the source's number. `label` starts each of its lines.
  int add_source(std::string label);

  void feed(int source, std::string_view bytes);
  void close(int source);

  // Lets the waiting sources go ahead. The rest of the open line will be a line of its own.
  void break_line();

  // Removes and returns the merged bytes.
  std::string take();

  std::size_t ready_bytes() const { return ready_.size(); }
  std::size_t waiting_bytes() const { return waiting_bytes_; }
  bool is_waiting(int source) const { return !sources_[source].held.empty(); }
  bool is_at_line_start() const { return !unfinished_; }
  bool has_open_line(int source) const { return owner_ == source; }

 private:
  struct Source {
    std::string label;
    std::string held = {};
    bool closed = false;
  };

  void advance();
  void emit(int source, std::size_t bytes);
  void emit_whole_lines(int source);

  std::vector<Source> sources_;
  std::vector<int> waiting_;  // the sources that hold something, oldest first
  std::size_t waiting_bytes_ = 0;
  std::optional<int> owner_;       // whose line the others wait for
  std::optional<int> unfinished_;  // who wrote the last line, if it has no newline; it need not be the owner any more
  std::string ready_;
};

}  // namespace weft::launch
