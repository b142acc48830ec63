// What mpiexec and its agents on other hosts say to each other. Each direction opens with a line that names the
// version, and frames follow. Whatever reads them throws std::runtime_error if they are damaged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/mpiexec/placement.hpp"
#include "tools/mpiexec/remote_shell.hpp"

namespace weft::launch {

// It covers the frames, and the control messages that they carry.
inline constexpr int agent_version = 100 + control::version;

// One of a rank's byte streams.
enum class Lane : std::uint8_t { channel, out, err, in };

struct Frame {
  enum class Kind : std::uint8_t {
    // Both ways.
    beat,  // number: the seconds of silence that the agent is to bear, if not 0
    data,  // number: the rank; lane; body
    more,  // the same lane's last data has been dealt with, so send the next
    end,   // that lane has no more
    // To an agent.
    reach,      // number: a further node; body: its Login
    assign,     // body: the Assignment. Answered by `prepared` or `lost`
    start,      // number: the rank
    finish,     // number, lane: send what it holds now, and end it
    interrupt,  // number: the status that the interrupt gives a program
    kill,       // every rank
    leave,      // number: the job's status; body: the reason for it
    listen,     // these two are the doctor's, and are answered in kind
    probe,
    // From an agent.
    ready,  // number: a guest's ranks; body: the machine's name
    prepared,
    ended,  // number: the rank; body: its status and how it crashed
    lost,   // nothing more will come from this node or through it. number: a status for the job; body: why
  };

  Kind kind = Kind::beat;
  std::int32_t node = 0;  // whom it is for or from; 0 is the agent at this very connection
  std::int32_t number = 0;
  Lane lane = Lane::channel;
  std::string body = {};
  bool operator==(const Frame&) const = default;
};

inline constexpr std::size_t max_frame_body = std::size_t{16} << 20;

std::string opening_line();
std::string encode(const Frame& frame);

class FrameDecoder {
 public:
  void feed(std::string_view bytes) { bytes_ += bytes; }
  // Skips what a login script prints before the opening line.
  std::optional<Frame> next();
  bool has_opened() const { return has_opened_; }

 private:
  bool find_opening();

  std::string bytes_;
  std::size_t taken_ = 0;
  bool has_opened_ = false;
};

// The parts of a frame's body.
class Fields {
 public:
  Fields() = default;
  explicit Fields(std::string body) : body_(std::move(body)) {}

  Fields& add(std::string_view field);
  Fields& add(int number) { return add(std::to_string(number)); }
  const std::string& body() const { return body_; }

  std::string take();
  int take_number(int least = INT32_MIN, int most = INT32_MAX);

 private:
  std::string body_;
  std::size_t taken_ = 0;
};

std::string encode(const Assignment& assignment);
Assignment decode_assignment(std::string body);
std::string encode(const Login& login);
Login decode_login(std::string body);

}  // namespace weft::launch
