#include "bootstrap/launcher_line.hpp"

#include <optional>
#include <system_error>
#include <utility>

#include "platform/console.hpp"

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
    if (std::optional<control::Message> reply = decoder_.next()) {
      if (reply->kind != Kind::answer) throw Refusal(reply->value);
      return std::move(reply->value);
    }
    decoder_.feed(channel_.read());
  }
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
