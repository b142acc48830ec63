// What the TCP device does with connections that are not what they should be. Rank 0 is a real device; the test
// plays the other end on loopback, in the same thread.
#include "devices/tcp/tcp.hpp"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "devices/tcp/connection.hpp"
#include "devices/tcp/inbox.hpp"
#include "tests/devices/test_rank.hpp"
#include "tests/devices/thread_job.hpp"

namespace weft::tcp {
namespace {

using Bytes = std::vector<std::byte>;

constexpr PeerId device_id{ThreadJob::id, 0};
constexpr PeerId peer_id{ThreadJob::id, 1};

Bytes bytes_of(const auto& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

Bytes packet(int from, int number) {
  const TestPacket made(from, 1 - from, number, 100);
  Bytes bytes = bytes_of(made.header);
  std::ranges::copy(made.body, std::back_inserter(bytes));
  return bytes;
}

class Tcp : public testing::Test {
 protected:
  // The device does not sleep here, as this thread is also the one that would wake it.
  void poll_until(const std::function<bool()>& done) {
    while (!done()) rank_.device().poll(rank_);
  }

  std::string fault_from_polling() {
    try {
      for (;;) rank_.device().poll(rank_);
    } catch (const std::exception& fault) {
      return fault.what();
    }
  }

  Socket dial() {
    Socket socket(io_);
    socket.connect({asio::ip::make_address(address_.hosts.front()), address_.port});
    socket.set_option(asio::ip::tcp::no_delay(true));
    socket.non_blocking(true);
    return socket;
  }

  // The device may have hung up already.
  static void write(Socket& socket, const Bytes& bytes) {
    std::error_code ignored;
    socket.send(asio::buffer(bytes), 0, ignored);
  }

  // Returns fewer bytes if the device hangs up first.
  Bytes read(Socket& socket, std::size_t wanted) {
    Bytes bytes(wanted);
    std::size_t have = 0;
    poll_until([&] {
      std::error_code error;
      have += socket.receive(asio::buffer(bytes) + have, 0, error);
      return have == wanted || (error && error != asio::error::would_block);
    });
    bytes.resize(have);
    return bytes;
  }

  Greeting read_greeting(Socket& socket) {
    Greeting greeting;
    const Bytes bytes = read(socket, sizeof greeting);
    EXPECT_EQ(bytes.size(), sizeof greeting);
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(&greeting));
    return greeting;
  }

  Greeting hello() const { return peer_.greet(Role::hello, device_id, address_.challenge); }

  Socket join(const Greeting& greeting) {
    Socket socket = dial();
    write(socket, bytes_of(greeting));
    EXPECT_TRUE(peer_.trusts(read_greeting(socket), Role::welcome, greeting.nonce));
    return socket;
  }

  void expect_dropped(const Greeting& greeting) {
    Socket socket = dial();
    write(socket, bytes_of(greeting));
    write(socket, packet(1, 0));
    EXPECT_TRUE(read(socket, 1).empty());
    EXPECT_EQ(rank_.received(1), 0);
  }

  void expect_first_packet_to_arrive(Socket& socket) {
    write(socket, packet(1, 0));
    poll_until([&] { return rank_.received(1) == 1; });
  }

  void listen_as_peer() {
    acceptor_.emplace(io_, asio::ip::tcp::endpoint(asio::ip::address_v4::loopback(), 0));
    acceptor_->non_blocking(true);
    job_.bootstrap(1).put(Address::key,
                          Address{{"127.0.0.1"}, acceptor_->local_endpoint().port(), challenge_}.to_text());
  }

  Socket accept() {
    Socket socket(io_);
    poll_until([&] {
      std::error_code none_yet;
      acceptor_->accept(socket, none_yet);
      return !none_yet;
    });
    socket.non_blocking(true);
    return socket;
  }

  ThreadJob job_{DeviceKind::tcp, 2};
  TestRank rank_{job_.bootstrap(0), open_tcp_device(job_.bootstrap(0))};
  Address address_ = Address::parse(job_.bootstrap(1).get(0, Address::key));
  Credentials peer_{peer_id, ThreadJob::secret};
  Credentials outsider_{peer_id, Secret{}};
  Nonce challenge_ = fresh_nonce();
  asio::io_context io_;
  std::optional<asio::basic_socket_acceptor<asio::ip::tcp, Executor>> acceptor_;
};

TEST_F(Tcp, ListensOnLoopback) { EXPECT_EQ(address_.hosts, std::vector<std::string>{"127.0.0.1"}); }

TEST_F(Tcp, RejectsAMalformedAddress) {
  const std::string challenge(sizeof(Nonce), 'a');
  for (const std::string& bad : {std::string(), challenge, challenge + ",,host", challenge + ",65536,host"}) {
    EXPECT_THROW(Address::parse(bad), std::runtime_error) << bad;
  }
}

TEST_F(Tcp, DropsEveryHelloButTheRightOne) {
  expect_dropped(outsider_.greet(Role::hello, device_id, address_.challenge));
  expect_dropped(peer_.greet(Role::hello, device_id, fresh_nonce()));
  expect_dropped(peer_.greet(Role::welcome, device_id, address_.challenge));
  expect_dropped(peer_.greet(Role::hello, peer_id, address_.challenge));
  for (const PeerId absent : {PeerId{ThreadJob::id, -1}, PeerId{ThreadJob::id, 2}, PeerId{ThreadJob::id + 1, 1}}) {
    expect_dropped(Credentials(absent, ThreadJob::secret).greet(Role::hello, device_id, address_.challenge));
  }
  for (std::size_t at = 0; at < sizeof(Greeting); ++at) {
    Greeting altered = hello();
    reinterpret_cast<std::byte*>(&altered)[at] ^= std::byte{1};
    expect_dropped(altered);
  }
  Socket socket = join(hello());
  expect_first_packet_to_arrive(socket);
}

TEST_F(Tcp, DropsARecordedHello) {
  const Greeting recorded = hello();
  Socket socket = join(recorded);
  expect_dropped(recorded);
  expect_first_packet_to_arrive(socket);
}

TEST_F(Tcp, ServesItsPeerAmongSilentConnectionsAndThenDropsThem) {
  std::vector<Socket> silent;
  while (silent.size() < 100) silent.push_back(dial());
  write(silent.back(), Bytes(10));
  Socket socket = join(hello());
  expect_first_packet_to_arrive(socket);
  for (Socket& stranger : silent) EXPECT_TRUE(read(stranger, 1).empty());
}

TEST_F(Tcp, NamesBothVersionsWhenARankSpeaksAnother) {
  Greeting newer = hello();
  newer.version = 99;
  newer.proof = peer_.proof_of(newer, address_.challenge);
  Socket socket = dial();
  write(socket, bytes_of(newer));
  EXPECT_TRUE(fault_from_polling().starts_with(
      "rank 1 speaks version 99 of Weft's TCP protocol and rank 0 speaks version " + std::to_string(protocol_version)));
}

TEST_F(Tcp, RefusesALengthBeyondTheLimit) {
  Socket socket = join(hello());
  write(socket, bytes_of(Header{.length = max_packet + 1}));
  EXPECT_EQ(fault_from_polling(), "rank 1 announced a packet of 1048577 bytes; the limit is 1048576");
}

TEST_F(Tcp, AssemblesPacketsThatArriveByteByByte) {
  Socket socket = join(hello());
  for (int number = 0; number < 2; ++number) {
    for (const std::byte byte : packet(1, number)) {
      EXPECT_EQ(rank_.received(1), number);
      write(socket, {byte});
      rank_.device().poll(rank_);
    }
    poll_until([&] { return rank_.received(1) == number + 1; });
  }
}

TEST_F(Tcp, SendsAgainIfItsConnectionWasDroppedUnanswered) {
  listen_as_peer();
  rank_.send(1, 100);
  accept().close();
  Socket socket = accept();
  EXPECT_TRUE(peer_.trusts(read_greeting(socket), Role::hello, challenge_));
  EXPECT_EQ(read(socket, packet(0, 0).size()), packet(0, 0));
}

TEST_F(Tcp, TakesNothingFromAListenerThatCannotProveItself) {
  listen_as_peer();
  rank_.send(1, 100);
  try {
    for (int attempt = 0;; ++attempt) {
      Socket socket = accept();
      const Greeting received = read_greeting(socket);
      const std::array answers{
          outsider_.greet(Role::welcome, device_id, received.nonce), received,
          peer_.greet(Role::welcome, device_id, fresh_nonce()),
          Credentials({ThreadJob::id, 2}, ThreadJob::secret).greet(Role::welcome, device_id, received.nonce)};
      write(socket, bytes_of(answers[attempt % answers.size()]));
      write(socket, packet(1, 0));
      read(socket, 1000);
    }
  } catch (const std::runtime_error& fault) {
    EXPECT_TRUE(std::string(fault.what()).ends_with("does not prove the secret")) << fault.what();
  }
  EXPECT_EQ(rank_.received(1), 0);
}

TEST_F(Tcp, SkipsWhatAHigherRankRepeatsAfterBothDialled) {
  listen_as_peer();
  rank_.send(1, 100);
  Socket kept = accept();
  const Greeting received = read_greeting(kept);

  Socket abandoned = dial();
  write(abandoned, bytes_of(hello()));
  Bytes early = packet(1, 0);
  std::copy_n(packet(1, 1).begin(), 50, std::back_inserter(early));
  write(abandoned, early);
  poll_until([&] { return rank_.received(1) == 1; });

  write(kept, bytes_of(peer_.greet(Role::welcome, device_id, received.nonce)));
  for (int number = 0; number < 3; ++number) write(kept, packet(1, number));
  poll_until([&] { return rank_.received(1) == 3; });
  EXPECT_TRUE(read(abandoned, 1).empty());
}

TEST_F(Tcp, GoesQuietWhenItsPeerDies) {
  join(hello()).close();
  for (int i = 0; i < 20; ++i) rank_.send(1, max_packet, Way::send);
  rank_.flush();
  poll_until([&] { return !rank_.device().poll(rank_); });
  EXPECT_FALSE(rank_.link(1).has_backlog());
  rank_.device().close();
}

TEST_F(Tcp, GoesQuietWhenItsPeerDiedBeforeFirstContact) {
  listen_as_peer();
  acceptor_.reset();
  rank_.send(1, max_packet, Way::send);
  rank_.flush();
  EXPECT_TRUE(rank_.try_send(1, 100));
  EXPECT_FALSE(rank_.link(1).has_backlog());
  rank_.device().close();
}

}  // namespace
}  // namespace weft::tcp
