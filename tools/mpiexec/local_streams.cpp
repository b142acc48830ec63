#include "tools/mpiexec/local_streams.hpp"

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "platform/console.hpp"
#include "tools/mpiexec/stream_conduit.hpp"

namespace weft::launch {
namespace {

Started streams_of(Child child) {
  const auto over = [](std::optional<Pipe>& pipe) { return pipe ? conduit_over(std::move(*pipe)) : nullptr; };
  return {
      child.number,
      {conduit_over(std::move(child.channel)), conduit_over(std::move(child.out)), over(child.err), over(child.in)}};
}

class StandardStreams final : public Conduit {
 public:
  explicit StandardStreams(asio::io_context& io) : io_(io) {}
  ~StandardStreams() override { stop_reader(); }

  void read() override {
    if (!std::exchange(has_reader_, true)) std::thread(serve_reads, reader_).detach();
    const std::scoped_lock lock(reader_->mutex);
    if (reader_->is_stopped) return;
    reader_->deliver = [this](std::string bytes) {
      asio::post(io_, [this, bytes = std::move(bytes)] { bytes.empty() ? finish() : on_data_(bytes); });
    };
    reader_->changed.notify_one();
  }

  void finish() override {
    if (stop_reader()) on_end_();
  }

  void write(std::string bytes, Action on_written) override {
    if (!writer_) writer_.emplace(1);
    asio::post(*writer_, [this, bytes = std::move(bytes), on_written = std::move(on_written)] {
      std::ignore = write_all(Stream::out, bytes);
      if (on_written) asio::post(io_, on_written);
    });
  }

  // Standard output closes with the process.
  void close() override { stop_reader(); }

 private:
  // Nothing ends a read portably, so the thread may outlive us.
  struct Reader {
    std::mutex mutex;
    std::condition_variable changed;
    std::function<void(std::string)> deliver;  // set while a read is wanted
    bool is_stopped = false;
  };

  static void serve_reads(const std::shared_ptr<Reader>& reader) {
    std::unique_lock lock(reader->mutex);
    for (;;) {
      reader->changed.wait(lock, [&] { return reader->deliver || reader->is_stopped; });
      if (reader->is_stopped) return;
      lock.unlock();
      std::string bytes(std::size_t{64} * 1024, '\0');
      bytes.resize(read_input(bytes));
      lock.lock();
      if (!reader->is_stopped) std::exchange(reader->deliver, nullptr)(std::move(bytes));
    }
  }

  // Says whether it was running.
  bool stop_reader() {
    const std::scoped_lock lock(reader_->mutex);
    reader_->changed.notify_one();
    return !std::exchange(reader_->is_stopped, true);
  }

  asio::io_context& io_;
  const std::shared_ptr<Reader> reader_ = std::make_shared<Reader>();
  bool has_reader_ = false;
  std::optional<asio::thread_pool> writer_;
};

}  // namespace

ConduitPtr conduit_over(Pipe pipe) { return std::make_shared<StreamConduit<Pipe>>(std::move(pipe)); }

Started start_rank_process(Children& children, RankPlan plan, const SharedSpace& memory, Children::OnEnding on_ending) {
  const auto introduce = [&](const std::string& channel) {
    plan.ticket.channel = channel;
    plan.ticket.memory = memory.token();
    return Variables::value_type(control::ticket_variable, control::encode(plan.ticket));
  };
  return streams_of(children.start(std::move(plan.command), introduce, std::move(on_ending)));
}

Started start_helper(Children& children, const std::vector<std::string>& words, Children::OnEnding on_ending) {
  Command command;
  command.arguments = words;
  command.executable = find_program({.arguments = words}, command, "");
  command.input = Input::piped;
  command.separate_errors = command.is_helper = true;
  return streams_of(children.start(std::move(command), nullptr, std::move(on_ending)));
}

ConduitPtr standard_streams(asio::io_context& io) { return std::make_shared<StandardStreams>(io); }

}  // namespace weft::launch
