// Starts and watches child processes from an Asio event loop. None outlives this process, however it ends.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <asio/io_context.hpp>
#if defined(_WIN32)
#include <asio/windows/stream_handle.hpp>
#else
#include <asio/posix/stream_descriptor.hpp>
#endif

#include "platform/command.hpp"

namespace weft {

#if defined(_WIN32)
using Pipe = asio::windows::stream_handle;
#else
using Pipe = asio::posix::stream_descriptor;
#endif

// Reads what has already arrived, without waiting. Returns 0 if nothing has, or at the end.
std::size_t read_available(Pipe& pipe, std::span<char> buffer);

// A Companion's channel to the process that started it.
Pipe take_standard_input(asio::io_context& io);

struct Child {
  int number;
  Pipe channel;
  Pipe out;
  std::optional<Pipe> err = {};
  std::optional<Pipe> in = {};
};

struct Ending {
  int status = 0;     // as a shell gives it: 128 + signal for a crash on POSIX, the exception's code on Windows
  std::string crash;  // such as "signal 11 (SIGSEGV, Segmentation fault)"; empty if the program exited by itself
};

class Children {
 public:
  using OnEnding = std::function<void(const Ending& ending)>;
  // We were asked to stop, as by Ctrl-C, and the children have been asked too. `ending` is how that ends a program.
  using OnInterrupt = std::function<void(const Ending& ending)>;
  // Makes the environment variable that tells a child the token for its ParentChannel.
  using Introduce = std::function<Variables::value_type(const std::string& token)>;

  // Takes over the process's signals, so make it before any thread. Throws if `count` children cannot fit.
  Children(asio::io_context& io, int count, OnInterrupt on_interrupt);
  ~Children();

  // Throws if the program cannot start. `introduce` may be null.
  Child start(Command command, const Introduce& introduce, OnEnding on_ending);

  // Asks the children to stop, as another machine was asked with an Ending of this status. Windows has no way to.
  void pass_on_interrupt(int status);
  // Ends every child at once. Each is still reported.
  void kill_all();
  // Ends one child likewise, if it still runs, and lets go of what was held for it.
  void dismiss(int child);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace weft
