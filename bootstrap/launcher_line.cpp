#include "bootstrap/launcher_line.hpp"

#include <optional>
#include <system_error>
#include <utility>

#include "platform/console.hpp"
#include "platform/frames.hpp"

namespace weft {

using control::Kind;

void LauncherLine::send(const control::Message& message) {
  std::string bytes = control::encode(message);
  if (std::exchange(speaker_, next_speaker_) != next_speaker_) {
    bytes.insert(0, control::encode(control::Message{.kind = Kind::speaker, .number = speaker_}));
  }
  channel_.write(bytes);
}

std::string LauncherLine::ask(const control::Message& question) {
  send(question);
  for (;;) {
    if (std::optional<control::Message> reply = next_reply()) {
      if (reply->kind != Kind::answer) throw Refusal(reply->value);
      return std::move(reply->value);
    }
    decoder_.feed(channel_.read());
  }
}

std::optional<control::Message> LauncherLine::next_reply() {
  std::optional<control::Message> message = decoder_.next();
  for (; message && message->kind == Kind::roll_call; message = decoder_.next()) has_roll_call_ = true;
  return message;
}

bool LauncherLine::take_roll_call() {
  if (channel_.has_input()) decoder_.feed(channel_.read());
  if (next_reply()) throw std::runtime_error("mpiexec sent an answer to no question");
  return std::exchange(has_roll_call_, false);
}

// In one write, so that it does not mix with another thread's.
void LauncherLine::send_last_words(int number, std::string_view key, std::string_view value) noexcept try {
  ShortText bytes;
  const auto add_header = [&](const auto& header) { bytes.add({header.data(), header.size()}); };
  if (std::exchange(speaker_, next_speaker_) != next_speaker_) {
    add_header(control::encode_header(Kind::speaker, speaker_, 0, 0));
  }
  add_header(control::encode_header(Kind::whereabouts, number, key.size(), value.size()));
  if (key.size() + value.size() > bytes.room()) return;
  bytes.add(key);
  bytes.add(value);
  channel_.write(bytes.view());
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): mpiexec has gone
}

void LauncherLine::join(const control::Ticket& ticket, const std::string& format) {
  const control::Message message{.kind = Kind::join, .number = ticket.has_several_programs ? 1 : 0, .value = format};
  if (!ticket.has_several_programs) return send(message);
  ask(message);
}

void LauncherLine::send_abort(int status, std::string_view reason) {
  try {
    send({.kind = Kind::abort, .number = status, .value = std::string(reason.substr(0, control::max_value))});
  } catch (const std::system_error&) {
    report(reason);
  }
}

void LauncherLine::spawn(const SpawnRequest& request) { ask({.kind = Kind::spawn, .value = control::encode(request)}); }

std::string LauncherLine::parent_port() { return ask({.kind = Kind::parent_port}); }

void LauncherLine::publish(const std::string& service, const std::string& port) {
  ask({.kind = Kind::publish, .key = service, .value = port});
}

void LauncherLine::unpublish(const std::string& service, const std::string& port) {
  ask({.kind = Kind::unpublish, .key = service, .value = port});
}

std::string LauncherLine::look_up(const std::string& service) { return ask({.kind = Kind::look_up, .key = service}); }

}  // namespace weft
