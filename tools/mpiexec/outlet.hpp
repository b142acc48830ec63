// Carries the ranks' output to one of mpiexec's own streams. A thread does the writing, so a slow reader holds up
// the ranks but never the event loop.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_map>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>

#include "platform/console.hpp"
#include "tools/mpiexec/conduit.hpp"
#include "tools/mpiexec/line_merger.hpp"
#include "tools/mpiexec/output_splitter.hpp"

namespace weft::launch {

class Outlet {
 public:
  // Called when a source has ended or a write is done. After an error, output is dropped.
  using OnProgress = std::function<void(std::error_code error)>;

  Outlet(asio::io_context& io, Stream stream, OnProgress on_progress);

  void add_source(ConduitPtr conduit, std::string label);
  // The one pipe of a process that hosts all the ranks of `job`. No other source can be added.
  void add_shared_source(ConduitPtr conduit, std::uint32_t job, std::function<std::string(int rank)> label);
  // Takes what the sources hold now, and no more.
  void finish_sources();
  // Shows "weft: MESSAGE".
  void report(std::string_view message);
  // The same for a line that tells of no trouble.
  void inform(std::string_view message);
  // Shows it on a terminal until other output or the next status takes its place. An empty one only erases.
  void show_status(std::string_view message);

  bool has_sources() const { return open_sources_ != 0; }
  bool is_writing() const { return writing_; }

  // If set, it hears each report as it is shown.
  std::function<void(const std::string& message)> on_report;

 private:
  void add_reader(ConduitPtr conduit, int source, const Conduit::OnData& on_data, const std::function<void()>& on_end);
  void feed(int source, std::string_view bytes);
  std::string with_status(std::string bytes);
  void advance();
  void write();
  void watch_open_line();
  bool is_backed_up() const;
  bool holds_too_much() const;

  asio::io_context& io_;
  Stream stream_;
  bool is_terminal_;
  OnProgress on_progress_;
  LineMerger merger_;
  int own_source_ = merger_.add_source("");
  std::vector<ConduitPtr> readers_;
  struct Paused {
    Conduit* reader;
    int source;
  };
  std::vector<Paused> paused_;
  std::optional<OutputSplitter> splitter_;
  std::unordered_map<int, int> shared_sources_;  // by rank
  std::optional<std::string> next_status_;
  std::size_t status_width_ = 0;  // of the one on the screen
  int open_sources_ = 0;
  std::chrono::steady_clock::time_point line_last_grew_;
  asio::steady_timer patience_;
  bool writing_ = false;
  std::error_code error_;
  std::optional<asio::thread_pool> writer_;  // made on first use: a silent job starts no thread
};

}  // namespace weft::launch
