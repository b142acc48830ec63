// The abstract device interface: all that the MPI layer knows about moving bytes. A device carries packets
// reliably and in order between two ranks. Matching, protocols and flow control are above it.
//
// One thread at a time calls a device, except where a function says otherwise. A fault that ends the job is thrown
// as a std::exception. A peer that dies is not one: the launcher names it and ends the job.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "platform/environment.hpp"
#include "platform/little_endian.hpp"

namespace weft {

struct PeerId {
  std::uint32_t job = 0;
  std::int32_t rank = 0;
  bool operator==(const PeerId&) const = default;
};

// One number for a process, the same on every system.
constexpr std::uint64_t number_of(PeerId peer) {
  return std::uint64_t{peer.job} << 32 | static_cast<std::uint32_t>(peer.rank);
}

struct Region {
  std::byte* data = nullptr;
  std::size_t size = 0;
};

// Opens every packet. A device reads `length` alone and carries the rest unchanged.
struct Header {
  Little<std::uint64_t> context = 0;
  Little<std::int32_t> source = 0;
  Little<std::int32_t> tag = 0;
  Little<std::uint32_t> length = 0;  // of the body that follows
  std::uint8_t kind = 0;
  std::uint8_t spare[3] = {};  // room for a type signature or a collective's fingerprint
};
static_assert(sizeof(Header) == 24);

enum class Result {
  done,     // the caller's memory is free again
  pending,  // accepted; a later poll() calls the Completion
  retry,    // no room now; nothing happened
  failed,   // this device cannot do it for this peer; nothing that matters happened
};

class Completion {
 public:
  virtual void on_complete() = 0;
  // Called instead if the operation could not be done. `cause` names the peer.
  virtual void on_failure(const std::string& cause) { throw std::runtime_error(cause); }

 protected:
  ~Completion() = default;
};

// Names memory that a peer has exposed. Offsets within the region add to `address`.
struct RemoteKey {
  Little<std::uint64_t> address = 0;
  Little<std::uint64_t> token = 0;
};

// The two-way connection to one peer. It lives as long as its device.
class Link {
 public:
  explicit Link(PeerId peer) : peer_(peer) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  PeerId peer() const { return peer_; }

  // Space for a body of `bytes`, from 0 to Traits::max_packet, or null if there is no room now.
  // commit() is the next call on the device.
  virtual std::byte* reserve(std::size_t bytes) = 0;
  // Sends what was reserved; `header.length` is the size reserved. A link that is connected and has no backlog gets
  // the packet to the peer with no further call here.
  virtual void commit(const Header& header) = 0;

  // Sends a header and a body that lie apart. A device that can send from the caller's memory may answer `pending`.
  virtual Result send(const Header& header, Region body, Completion& /*completion*/) {
    std::byte* space = reserve(body.size);
    if (space == nullptr) return Result::retry;
    if (body.size != 0) std::memcpy(space, body.data, body.size);
    commit(header);
    return Result::done;
  }

  // Whether packets are held here that only further polls will get out. A send is not over before they are, as its
  // rank may not call again for a long time.
  virtual bool has_backlog() const { return false; }
  virtual bool may_have_backlog() const { return false; }

  // Optional: copies to and from exposed memory with no help from its owner.
  virtual bool has_remote_access() { return false; }
  virtual RemoteKey expose(Region /*region*/) { return {}; }
  virtual Result get(Region /*to*/, RemoteKey /*from*/) { return Result::failed; }
  virtual Result put(Region /*from*/, RemoteKey /*to*/) { return Result::failed; }

  void* owner = nullptr;  // the MPI layer's state for this peer

 private:
  PeerId peer_;
};

// Takes arriving packets. It may send on any link meanwhile, but does not poll.
class Sink {
 public:
  // Where the body of the link's next packet belongs, or null. A device that can receive into place may ask,
  // once it has delivered all earlier packets of that link.
  virtual std::byte* place(Link& link, const Header& header) = 0;
  // `body` is valid during the call. It may be the address that place() gave.
  virtual void deliver(Link& link, const Header& header, const std::byte* body) = 0;

 protected:
  ~Sink() = default;
};

// Does for a simulated rank what a helper thread does for a real one. See Device::set_attendant().
class Attendant {
 public:
  // Polls once, and never waits.
  virtual void attend() = 0;

 protected:
  ~Attendant() = default;
};

// Ranks of this job at the same place on `count` neighbouring nodes.
struct NodeRun {
  int first_rank = 0;
  int count = 0;
};

class RemoteAccess;

struct Traits {
  std::string_view name;
  std::size_t max_packet = 0;   // the largest body, at least 4 KiB
  std::size_t eager_limit = 0;  // the largest message worth sending before its receive is known to be posted
  double latency = 0;           // seconds for an empty packet, as every rank estimates it
  double bandwidth = 0;         // bytes a second, likewise
  bool simulated = false;       // time is virtual: spinning gains nothing, and no real timing may steer a choice
  double busy_share = 0.5;      // how much of the latency passes before a rank can deal with its next packet
  // Ranks of the job fill one node after another. Within a node, these two stand for the two above.
  int ranks_per_node = 1;
  double node_latency = 0;
  double node_bandwidth = 0;
  std::size_t most_shared = 0;  // bytes in one piece from Device::share(), or 0 if the job's ranks share no memory
  bool has_broadcast = false;
  // For choosing a collective's algorithm, where the device knows them.
  double latency_growth = 0;  // seconds that a packet at the eager limit is later than its size explains
  double busy_growth = 0;     // seconds that it keeps the ranks busy for longer than an empty one
  double adapter_gap = 0;     // seconds between any two packets that leave a node
  bool is_bus = false;        // all nodes share one link
};

// No real device sleeps for longer, so that a rank that waits can tell its launcher.
inline constexpr std::chrono::milliseconds longest_sleep{200};

// Thrown by a simulated device's sleep() when nothing can ever wake it.
struct Deadlock : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const Traits& traits() const = 0;

  // The one link to another rank, made on first use by either end. It can be sent on at once.
  virtual Link& connect(PeerId peer) = 0;

  // Delivers arrived packets, a bounded number at a time, and moves sends along. Returns whether anything happened.
  virtual bool poll(Sink& sink) = 0;

  // Sleeps until there may be something to do: an arrival, a completion, or room on a link that had none.
  // Called after a poll() that found nothing. May return early.
  virtual void sleep() = 0;
  // Any thread may call this at any time. It ends a sleep() that is going on, or else the next, and no other. A
  // simulated device ignores it, and is not put to sleep by a rank that has threads.
  virtual void interrupt() {}

  // Packets sent less packets delivered, of those that a poll by their receiver might not see yet. While the sum over
  // all ranks is not 0, something is on its way.
  virtual std::int64_t packets_out() const { return 0; }

  // The program itself polled, as with MPI_Test, and found nothing. Simulated time moves on here, so its loop ends.
  virtual void idle() {}

  // Optional: maps piece `index` of those that belong to `owner`, a rank of this job. It starts as zeros, and keeps its
  // contents while its owner has it mapped. All who map a piece give the same size.
  virtual std::shared_ptr<std::byte> share(int /*owner*/, std::uint32_t /*index*/, std::size_t /*bytes*/) { return {}; }
  // Comes with share(): ends the sleep of a rank of this job, and makes its next poll() say that something happened.
  virtual void rouse(int /*rank*/) {}

  // Optional: put, get and atomics that complete later. devices/remote_access.hpp has the interface.
  virtual RemoteAccess* remote_access() { return nullptr; }

  // Comes with Traits::has_broadcast: the network copies one packet to the other ranks of a run that this rank is in.
  // Each gets it on its link to this rank, in order with other broadcasts to that run but not with the link's own
  // packets. `body` is free on return. A later poll() calls the Completion, once every copy has arrived.
  virtual void broadcast(NodeRun /*ranks*/, const Header& /*header*/, Region /*body*/, Completion& /*completion*/) {}

  // For simulated devices. While the program computes or sleeps, each packet or completion calls `attendant` at its
  // simulated time, on the program's own thread. Null ends that.
  virtual void set_attendant(Attendant* /*attendant*/) {}
  // How long the program computed shows only afterwards. So with an attendant, this comes first in each MPI call, and
  // makes the calls that fell due meanwhile.
  virtual void catch_up() {}

  // Called once all ranks have agreed to stop. On return, what this rank sent reaches its peers even if it exits.
  // What arrives meanwhile is dropped.
  virtual void close() = 0;
  // Undoes close(), at most once, and with no regard for how far the others are. Links stay valid.
  virtual void reopen() {}

  // The clock behind MPI_Wtime, in seconds, and the name behind MPI_Get_processor_name.
  virtual double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
  virtual std::string node_name() const { return host_name(); }
};

}  // namespace weft
