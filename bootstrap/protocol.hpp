// What mpiexec and a rank say to each other: a ticket in the environment, then messages on the control channel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bootstrap/bootstrap.hpp"

namespace weft::control {

inline constexpr int version = 5;

// Removed by the process that joins, so that the programs it starts are jobs of their own.
inline constexpr const char* ticket_variable = "WEFT_TICKET";
// Set under --timeout, so that no other job's ranks need ask for the time that is left.
inline constexpr const char* timed_variable = "WEFT_TIMED";
// Removed likewise. Where the launcher's answers cross a network in the clear, this key goes into the job's secret.
inline constexpr const char* key_variable = "WEFT_KEY";
// For users' scripts. These stay.
inline constexpr const char* rank_variable = "WEFT_RANK";
inline constexpr const char* size_variable = "WEFT_SIZE";

// With a process id after it: serve that program, which is at the other end of standard input, and run no job of our
// own.
inline constexpr const char* serve_option = "--serve";

// All that a rank needs to start, so that joining takes no round trip. It holds no secret.
struct Ticket {
  Job job;
  int first_processor = 0;
  std::string channel;  // tokens, without spaces
  std::string memory;
  std::int64_t start_time = 0;   // of the job, in seconds since 1970
  bool hosts_all_ranks = false;  // this process runs them as fibers
  bool has_several_programs = false;
  std::string layout = {};  // as Nodes reads it; empty for one node
};

std::string encode(const Ticket& ticket);
// Throws if the text is damaged or of another version. Every version starts with its number.
Ticket decode_ticket(std::string_view encoded);

// Why two ranks cannot be in one job.
std::string unlike_formats(std::string_view rank, std::string_view format, std::string_view other_rank,
                           std::string_view other_format);

enum class Kind : std::uint32_t {
  join = 1,  // value: the rank's data format. Answered unless the number is 0
  put,       // key, value
  get,       // number: the rank; key. Answered
  fence,     // answered
  secret,    // answered
  finalize,  // after it, the rank may exit
  resume,    // after finalize: it may not, until the next
  abort,     // number: the status; value: the reason
  spawn,     // value: the request. Answered, as are the next four
  parent_port,
  publish,      // key: the service; value: the port
  unpublish,    // the same
  look_up,      // key: the service
  speaker,      // number: the fiber that the messages after it come from
  exit,         // that fiber has ended. number: its status; value: how it crashed, if it did
  say,          // value: words to show; number: the status that the job has earned by them
  testimony,    // value: why the rank has long been idle
  roll_call,    // from mpiexec, unasked: testify again
  whereabouts,  // see whereabouts.hpp
  time_left,    // answered in milliseconds, or with nothing if there is no limit
  answer,       // value
  refusal,      // value: why there will be no answer
};

inline constexpr std::size_t max_key = 1024;
inline constexpr std::size_t max_value = std::size_t{1} << 20;

struct Message {
  Kind kind = Kind::join;
  std::int32_t number = 0;
  std::string key = {};
  std::string value = {};
  bool operator==(const Message&) const = default;
};

// Throws if the key or the value is too long.
std::string encode(const Message& message);
// What goes before the key and the value, for those who cannot allocate.
std::array<char, 16> encode_header(Kind kind, std::int32_t number, std::size_t key_bytes, std::size_t value_bytes);

std::string encode(const SpawnRequest& request);
// Throws if the bytes are damaged.
SpawnRequest decode_spawn_request(std::string_view encoded);

// Cuts a stream of bytes into messages.
class Decoder {
 public:
  void feed(std::string_view bytes) { bytes_ += bytes; }
  // The next whole message, if it has arrived. Throws as soon as a header is invalid.
  std::optional<Message> next();

 private:
  std::string bytes_;
};

}  // namespace weft::control
