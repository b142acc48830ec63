// Stands where the MPI layer would. It numbers and fills the packets that it sends, and checks the order, header and
// body of each that arrives.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <set>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"

namespace weft {

struct TestPacket {
  // The packet that `from` sends to `to` after `number` others.
  TestPacket(int from, int to, int number, std::size_t bytes);

  Header header;
  std::vector<std::byte> body;
};

// The ADI's two ways to send.
enum class Way { reserve, send };

class TestRank final : public Sink {
 public:
  TestRank(Bootstrap& bootstrap, std::unique_ptr<Device> device);

  int rank() const { return bootstrap_.job().rank; }
  int size() const { return bootstrap_.job().size; }
  Device& device() { return *device_; }
  Link& link(int peer) { return **links_.insert(&device_->connect({bootstrap_.job().id, peer})).first; }
  std::size_t max_packet() const { return device_->traits().max_packet; }

  int sent(int peer) const { return peers_.at(peer).sent; }
  int received(int peer) const { return peers_.at(peer).received; }

  // False if the link has no room.
  bool try_send(int peer, std::size_t bytes, Way way = Way::reserve);
  void send(int peer, std::size_t bytes, Way way = Way::reserve);
  // Sends a value in place of the usual body. The peer finds it in `last_key`.
  void send_key(int peer, RemoteKey key);

  // Sleeps after every poll that finds nothing, so a lost wake-up hangs the test.
  void wait_until(const std::function<bool()>& done);
  void receive_up_to(int peer, int count);
  // What a blocking call does before it returns.
  void flush();
  // Waits for the other ranks without calling the device, as a rank that computes does.
  void meet_outside_device() { bootstrap_.fence(); }

  std::byte* place(Link& link, const Header& header) override;
  void deliver(Link& link, const Header& header, const std::byte* body) override;

  std::function<void(int peer)> on_packet;
  RemoteKey last_key;
  int sleeps = 0;

 private:
  struct Peer {
    int sent = 0;
    int received = 0;
    std::vector<std::byte> placed;
  };

  struct Loan final : Completion {
    void on_complete() override;
    std::vector<std::byte> body;
  };

  bool try_lend(Link& link, TestPacket packet);

  std::set<Link*> links_;

  Bootstrap& bootstrap_;
  std::vector<Peer> peers_;
  std::list<Loan> loans_;
  std::unique_ptr<Device> device_;
};

}  // namespace weft
