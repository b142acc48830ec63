// A rank's end of its control channel to mpiexec.
#pragma once

#include <string>
#include <string_view>

#include "bootstrap/protocol.hpp"
#include "bootstrap/services.hpp"
#include "platform/parent_channel.hpp"

namespace weft {

class LauncherLine final : public Services {
 public:
  explicit LauncherLine(const ParentChannel& channel) : channel_(channel) {}

  // For a process that hosts many ranks: the next messages are this one's.
  void speak_for(int rank) { next_speaker_ = rank; }

  void send(const control::Message& message);
  // Waits for the answer, or throws the Refusal.
  std::string ask(const control::Message& question);
  // Where programs may differ, waits until the launcher has compared `format` with that of the ranks before.
  void join(const control::Ticket& ticket, const std::string& format);
  // Has the launcher show `reason` and end its jobs, or shows it here if the launcher is gone.
  void send_abort(int status, std::string_view reason);
  // For a signal handler: allocates nothing, and does not fail.
  void send_last_words(int number, std::string_view key, std::string_view value) noexcept;
  // Whether a roll call has come since the last one was taken. Does not wait.
  bool take_roll_call();

  void spawn(const SpawnRequest& request) override;
  std::string parent_port() override;
  void publish(const std::string& service, const std::string& port) override;
  void unpublish(const std::string& service, const std::string& port) override;
  std::string look_up(const std::string& service) override;

 private:
  std::optional<control::Message> next_reply();

  ParentChannel channel_;
  control::Decoder decoder_;
  bool has_roll_call_ = false;
  int speaker_ = 0;
  int next_speaker_ = 0;
};

}  // namespace weft
