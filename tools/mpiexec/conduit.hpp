// A stream of bytes from and to a process, on this host or on another. It is read at the pace that its user sets, and
// must live as long as the event loop runs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace weft::launch {

class Conduit {
 public:
  using OnData = std::function<void(std::string_view)>;
  using Action = std::function<void()>;

  virtual ~Conduit() = default;

  void listen(OnData on_data, Action on_end) {
    on_data_ = std::move(on_data);
    on_end_ = std::move(on_end);
  }

  // Asks for one more call of on_data or on_end.
  virtual void read() = 0;
  // Delivers what is there now and then ends, although something that the process started may keep the stream open.
  virtual void finish() = 0;

  // In the order of the calls. A write fails only if the process is gone, and its ending tells more.
  virtual void write(std::string bytes, Action on_written) = 0;
  // The other end finds no more.
  virtual void close() = 0;

 protected:
  OnData on_data_;
  Action on_end_;
};

using ConduitPtr = std::shared_ptr<Conduit>;

struct RankStreams {
  ConduitPtr channel;
  ConduitPtr out;
  ConduitPtr err;  // null if it joins `out`
  ConduitPtr in;   // null unless the rank's input comes through us
};

}  // namespace weft::launch
