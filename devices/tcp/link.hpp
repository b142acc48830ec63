// The stream of packets to and from one peer, and the connections that carry it.
//
// Asio only reports that a socket is ready: its handlers never call the sink or a completion, so they may run during
// a send. All packets move by non-blocking calls.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "devices/tcp/connection.hpp"
#include "devices/tcp/dialler.hpp"
#include "devices/tcp/inbox.hpp"
#include "devices/tcp/outbox.hpp"
#include "devices/tcp/tcp.hpp"

namespace weft::tcp {

inline constexpr std::size_t eager_limit = std::size_t{64} * 1024;

class TcpLink;

// What the links of one device share.
struct Hub {
  Hub(PeerId self, const Secret& secret, Directory& its_directory)
      : directory(its_directory), credentials(self, secret) {}

  // Runs the handlers that are ready, but not so many that a flood of connections could hold up the job.
  bool run_ready_handlers();

  static constexpr std::size_t scratch_size = std::size_t{64} * 1024;

  Directory& directory;
  Credentials credentials;
  asio::io_context io{1};        // keeps its locks, so any thread may post to it to end a sleep
  std::vector<TcpLink*> active;  // tried on every poll; Asio watches the rest
  bool is_closing = false;
  std::unique_ptr<std::byte[]> scratch = std::make_unique_for_overwrite<std::byte[]>(scratch_size);
};

class TcpLink final : public Link {
 public:
  TcpLink(Hub& hub, PeerId peer) : Link(peer), hub_(hub), inbox_(*this) {}

  std::byte* reserve(std::size_t bytes) override;
  void commit(const Header& header) override;
  bool has_backlog() const override { return outbox_.has_unsent(); }
  bool may_have_backlog() const override { return true; }
  Result send(const Header& header, Region body, Completion& completion) override;

  // Takes a connection on which the peer has proved itself.
  void admit(const ConnectionPtr& connection);

  // Joins the hub's active links, with something to report.
  void activate();
  // Reads once and writes once. With no sink the device is closing: arrivals are dropped, and the stream is ended
  // after its last byte. Returns whether anything happened.
  bool advance(Sink* sink);
  // Hands the link to Asio if its last advance() found nothing, and says so. The caller takes it off the active list.
  bool rest();

  // Adds a packet with no body, room or not, behind all that has been sent.
  void send_last(const Header& header);

  // A peer that has gone no longer tells of its side.
  std::int64_t packets_out() const { return state_ == State::ended ? 0 : packets_sent_ - inbox_.packets_delivered(); }
  bool is_open() const { return state_ == State::dialling || state_ == State::established; }

 private:
  enum class State {
    unused,
    dialling,     // out_, if any, is ours and the peer has not answered on it; in_ may be the peer's own
    established,  // in_ and out_ are one connection
    ended,        // the peer has closed or died; what is sent is dropped
  };

  bool has_room() const { return outbox_.has_room() && completion_ == nullptr; }
  bool can_write() const { return greeted_ && asio::buffer_size(writable()) != 0; }
  std::array<asio::const_buffer, 2> writable() const;

  void dial();
  void stop_dialling();
  void on_greeted(const ConnectionPtr& connection);
  void on_dial_failed(Dialler::Failure failure, const std::string& why);
  void establish();
  void hang_up();
  void end();

  void push(bool was_stalled);
  bool write();
  bool read(Sink* sink);
  void check_hang_up(std::error_code error) const;
  void await(const ConnectionPtr& connection, Socket::wait_type what, bool& awaiting);

  Hub& hub_;
  State state_ = State::unused;
  ConnectionPtr in_;
  ConnectionPtr out_;
  Inbox inbox_;
  Outbox outbox_;
  std::int64_t packets_sent_ = 0;
  Completion* completion_ = nullptr;  // of the body that the outbox has borrowed

  Contact contact_;
  std::shared_ptr<Dialler> dialler_;
  int dials_ = 0;
  bool greeted_ = false;   // our greeting is on out_, so packets may follow it
  bool admitted_ = false;  // a peer is let in once, so a recorded hello is of no use
  bool reads_kept_connection_ = false;
  bool sent_last_byte_ = false;

  bool active_ = false;
  bool has_news_ = false;
  bool was_busy_ = false;
};

}  // namespace weft::tcp
