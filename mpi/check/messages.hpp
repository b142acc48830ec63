// Checks each of the program's messages against its receive. A label travels just ahead of the message, and says who
// sent it and what it holds.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "mpi/check/claims.hpp"
#include "mpi/check/footprint.hpp"
#include "mpi/check/reporter.hpp"
#include "mpi/check/signature.hpp"

namespace weft::check {

enum class Mode : std::uint8_t { standard, synchronous, buffered, ready };

// What a call is about to send. A Send alone does not tell: it may be the library's own, or carry a packed copy.
struct Intent {
  Peer* to;
  Envelope envelope;
  KeptBuffer data;
  Mode mode;
};

class Messages {
 public:
  explicit Messages(const Claims& claims) : claims_(claims), reporter_(claims.reporter) {}

  // `caller` is anything that tells this call from those of other threads.
  void expect(const void* caller, const Intent& intent) { intents_.emplace_back(caller, intent); }
  void forget(const void* caller);

  // See Tap.
  void on_send(Send& send);
  void on_post(const Receive& receive);
  void on_label(const Peer& from, const Envelope& envelope, std::string_view label);
  void on_hold(const Arrival& arrival);
  void on_take(const Receive& receive, const Arrival& arrival);
  void on_match(const Receive& receive, const Peer& from, const Envelope& envelope);

  // Nothing for a message that is not the program's.
  std::optional<Side> sender_of(const Arrival& arrival) const;
  // Over all ranks of the job, these add up to the buffered messages that are on their way.
  std::uint64_t buffered_balance() const { return buffered_balance_; }

 private:
  struct Label {
    Side sender;
    Signature signature;
    Mode mode;
  };
  struct Announced {
    Envelope envelope;
    std::optional<Label> label;
  };
  struct Posted {
    Call call;
    std::string digest;
  };

  std::optional<Label> take_label(const Peer& from, const Envelope& envelope);
  bool counts_in_balance(const Peer& peer, Mode mode) const;
  void compare(const Label& label, const Receive& receive, Call call);

  const Claims& claims_;
  Reporter& reporter_;
  std::deque<std::pair<const void*, Intent>> intents_;
  std::unordered_map<const Peer*, Announced> announced_;
  // An entry of these may outlive a cancelled key, and is then replaced when the address is next used.
  std::unordered_map<const Arrival*, Label> held_;
  std::unordered_map<const Receive*, Posted> posted_;
  const Receive* taking_ = nullptr;
  std::uint64_t buffered_balance_ = 0;
};

}  // namespace weft::check
