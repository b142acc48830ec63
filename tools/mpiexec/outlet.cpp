#include "tools/mpiexec/outlet.hpp"

#include "platform/places.hpp"

#include <asio/post.hpp>

namespace weft::launch {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_ready_bytes = std::size_t{1} << 20;
constexpr std::size_t max_waiting_bytes = std::size_t{16} << 20;
constexpr std::chrono::seconds open_line_patience{2};

}  // namespace

Outlet::Outlet(asio::io_context& io, Stream stream, OnProgress on_progress)
    : io_(io),
      stream_(stream),
      is_terminal_(is_terminal(stream)),
      on_progress_(std::move(on_progress)),
      patience_(io) {}

void Outlet::add_source(ConduitPtr conduit, std::string label) {
  const int source = merger_.add_source(std::move(label));
  add_reader(
      std::move(conduit), source, [this, source](std::string_view bytes) { feed(source, bytes); },
      [this, source] { merger_.close(source); });
}

void Outlet::add_shared_source(ConduitPtr conduit, std::uint32_t job, std::function<std::string(int rank)> label) {
  const auto source_of = [this, label = std::move(label)](int rank) {
    const auto [found, is_new] = shared_sources_.try_emplace(rank);
    if (is_new) found->second = merger_.add_source(label(rank));
    return found->second;
  };
  OutputSplitter& splitter = splitter_.emplace(
      job, [this, source_of](int rank, std::string_view bytes) { feed(source_of(rank), bytes); },
      [this, source_of](int rank) { merger_.close(source_of(rank)); });
  // It counts as a source that never waits, since the end of any open line is in this very pipe.
  add_reader(
      std::move(conduit), merger_.add_source(""), [&splitter](std::string_view bytes) { splitter.feed(bytes); },
      [this, &splitter] {
        splitter.finish();
        for (const auto& [rank, source] : shared_sources_) merger_.close(source);
      });
}

void Outlet::add_reader(ConduitPtr conduit, int source, const Conduit::OnData& on_data,
                        const std::function<void()>& on_end) {
  const auto take = [this, source, on_data, reader = conduit.get()](std::string_view bytes) {
    on_data(bytes);
    paused_.push_back({reader, source});
    advance();
  };
  const auto end = [this, on_end] {
    on_end();
    --open_sources_;
    advance();
    on_progress_({});
  };
  ++open_sources_;
  conduit->listen(take, end);
  readers_.emplace_back(std::move(conduit))->read();
}

void Outlet::finish_sources() {
  for (const ConduitPtr& reader : readers_) reader->finish();
}

void Outlet::report(std::string_view message) {
  const std::string shown = with_source_lines(message);
  if (on_report) on_report(shown);
  inform(shown);
}

void Outlet::inform(std::string_view message) {
  merger_.feed(own_source_, report_line(message));
  advance();
}

void Outlet::show_status(std::string_view message) {
  next_status_ = message.empty() ? "" : report_line(message);
  advance();
}

// The cursor goes back to the start of a status, so that what another program writes covers it.
std::string Outlet::with_status(std::string bytes) {
  if (bytes.empty() && !next_status_) return bytes;
  if (status_width_ != 0) bytes.insert(0, std::string(std::exchange(status_width_, 0), ' ') + '\r');
  std::string status = std::exchange(next_status_, std::nullopt).value_or("");
  if (status.empty() || !merger_.is_at_line_start()) return bytes;
  status.back() = '\r';
  status_width_ = status.size() - 1;
  return bytes + status;
}

void Outlet::feed(int source, std::string_view bytes) {
  merger_.feed(source, bytes);
  if (merger_.has_open_line(source)) line_last_grew_ = Clock::now();
}

bool Outlet::is_backed_up() const { return merger_.ready_bytes() > max_ready_bytes; }

bool Outlet::holds_too_much() const { return merger_.waiting_bytes() > max_waiting_bytes; }

void Outlet::advance() {
  if (is_backed_up()) line_last_grew_ = Clock::now();  // its writer is silent because we are not reading
  write();
  if (is_backed_up()) return;
  std::erase_if(paused_, [this](const Paused& paused) {
    if (holds_too_much() && merger_.is_waiting(paused.source)) return false;
    paused.reader->read();
    return true;
  });
  watch_open_line();
}

void Outlet::write() {
  if (writing_) return;
  std::string bytes = with_status(merger_.take());
  if (bytes.empty() || error_) return;
  writing_ = true;
  if (!writer_) writer_.emplace(1);
  asio::post(*writer_, [this, bytes = std::move(bytes)] {
    asio::post(io_, [this, error = write_all(stream_, bytes)] {
      writing_ = false;
      error_ = error;
      advance();
      on_progress_(error);
    });
  });
}

// The rank with the open line may be waiting for one that we hold up, and a person wants to see the others.
// A file or a pipe is better served by late lines than by broken ones.
void Outlet::watch_open_line() {
  const auto is_pressing = [this] { return is_terminal_ ? merger_.waiting_bytes() != 0 : holds_too_much(); };
  if (!is_pressing()) return;
  patience_.expires_at(line_last_grew_ + open_line_patience);
  patience_.async_wait([this, is_pressing](std::error_code cancelled) {
    if (cancelled) return;
    if (is_pressing() && !is_backed_up() && Clock::now() >= line_last_grew_ + open_line_patience) {
      merger_.break_line();
      line_last_grew_ = Clock::now();
    }
    advance();
  });
}

}  // namespace weft::launch
