// The two ends of a message while it is under way, and what a rank keeps for each peer. The Messenger drives them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/adi.hpp"
#include "mpi/core/list.hpp"
#include "mpi/datatype/buffer.hpp"
#include "mpi/p2p/match_queue.hpp"
#include "mpi/p2p/method_chooser.hpp"
#include "mpi/p2p/packet.hpp"
#include "mpi/p2p/request.hpp"

namespace weft {

namespace shm {
class PairLink;
}

class Messenger;
struct Peer;

enum class SendMode : std::uint8_t { standard, synchronous };

class Send final : public Request, public Completion {
 public:
  Send(Messenger& owner, Peer& to, const Envelope& its_envelope, const Buffer& its_buffer, SendMode its_mode)
      : messenger(owner),
        peer(to),
        envelope(its_envelope),
        buffer(its_buffer),
        type(its_buffer.type()),
        mode(its_mode) {}

  void cancel() override;
  void on_complete() override;

  Messenger& messenger;
  Peer& peer;
  const Envelope envelope;
  const Buffer buffer;
  const Ref<Datatype> type;
  SendMode mode;      // a tap may change it
  std::string label;  // from a tap to the receiver's, until it has left

  bool is_held_by_check = false;  // the program asked for the standard mode
  bool is_announced = false;
  bool is_queued = false;    // in one of its peer's lists
  bool is_released = false;  // no accept is to come
  bool wants_withdrawal = false;
  bool wants_blocks = false;  // its receiver can take blocks of shared memory instead of packets
  int id = 0;                 // while it is not released
  int receive_id = 0;
  int borrowed = 0;  // packets that the device is still sending out of the buffer
  std::size_t supplied = 0;
  std::size_t wanted = 0;
  std::optional<RemoteKey> registered;  // with the adapter, until it is released
  ListLinks<Send> links;
};

class Receive final : public Request, public Matchable<Receive> {
 public:
  WEFT_INLINE Receive(Messenger& owner, const Envelope& pattern, const Buffer& its_buffer)
      : Matchable(pattern), messenger(owner), buffer(its_buffer), type(its_buffer.type()) {}

  void cancel() override;
  bool is_owed_to_others() const override { return false; }

  Messenger& messenger;
  const Buffer buffer;
  const Ref<Datatype> type;

  bool is_matched = false;

  // The rest is set when a message of more than one packet matches.
  bool has_notified;
  Method method;
  int id;
  std::size_t arrived;
  std::size_t expected;
  double accepted_at;  // 0 if it is not being timed
  double own_seconds;  // that this end spent fetching
};

// A message that came before its receive. The data that came with it follows it in memory.
struct Arrival : Matchable<Arrival> {
  Arrival(const Envelope& its_envelope, Peer& from, PacketKind its_kind, const Offer& its_offer)
      : Matchable(its_envelope), peer(from), offer(its_offer), kind(its_kind) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(this + 1); }

  Peer& peer;
  Offer offer;
  PacketKind kind;
  std::uint32_t arrived = 0;
};

struct Peer {
  // A packet about a message, waiting for room. If it names a request, that is not over before the packet is out.
  struct Notice {
    Header header;
    Accept accept;
    Request* finishes = nullptr;
  };

  Peer(Link& its_link, shm::PairLink* its_near, std::size_t window)
      : link(its_link), near(its_near), credit(window), most_owed(window / 4) {}

  bool has_backlog() const { return !notices.empty() || !announcing.empty() || !streaming.empty() || !leaving.empty(); }

  Link& link;
  shm::PairLink* const near;  // the same link, if it is shared memory
  std::size_t credit;         // how much more the peer will hold for us unreceived
  std::size_t owed = 0;       // credit that the peer has earned back and not been told of
  const std::size_t most_owed;

  // What waits for room on the link, most urgent first.
  std::vector<Notice> notices;
  List<Send, &Send::links> announcing;  // in the order of their calls, which is the order in which they match
  List<Send, &Send::links> streaming;
  std::vector<Request*> leaving;  // over, once the link holds none of their packets back
  bool is_backlogged = false;

  // Where the data of the peer's open push goes.
  Receive* push_receive = nullptr;
  Arrival* push_arrival = nullptr;

  std::size_t unreturned_blocks = 0;  // that it was given and has yet to read

  std::unique_ptr<MethodChooser> chooser;
  double last_timed_at = 0;
};

}  // namespace weft
