#include "tests/devices/test_rank.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

namespace weft {
namespace {

constexpr std::uint8_t key_kind = 255;

}  // namespace

TestPacket::TestPacket(int from, int to, int number, std::size_t bytes) : body(bytes) {
  std::uint64_t state = (std::uint64_t{1} << 63) + (((from * 1009ULL + to) << 32) | number);
  header = {.context = state,
            .source = from,
            .tag = number,
            .length = static_cast<std::uint32_t>(bytes),
            .kind = static_cast<std::uint8_t>(number % key_kind),
            .spare = {1, 2, 3}};
  for (std::size_t at = 0; at < bytes; at += sizeof state) {
    state = state * 6364136223846793005 + 1442695040888963407;
    std::memcpy(&body[at], &state, std::min(sizeof state, bytes - at));
  }
}

TestRank::TestRank(Bootstrap& bootstrap, std::unique_ptr<Device> device)
    : bootstrap_(bootstrap), peers_(size()), device_(std::move(device)) {}

bool TestRank::try_send(int peer, std::size_t bytes, Way way) {
  TestPacket packet(rank(), peer, sent(peer), bytes);
  if (way == Way::send) {
    if (!try_lend(link(peer), std::move(packet))) return false;
  } else {
    Link& to = link(peer);
    std::byte* space = to.reserve(bytes);
    if (space == nullptr) return false;
    std::ranges::copy(packet.body, space);
    to.commit(packet.header);
  }
  ++peers_[peer].sent;
  return true;
}

bool TestRank::try_lend(Link& link, TestPacket packet) {
  Loan& loan = loans_.emplace_back();
  loan.body = std::move(packet.body);
  const Result result = link.send(packet.header, {loan.body.data(), loan.body.size()}, loan);
  EXPECT_NE(result, Result::failed);
  if (result != Result::pending) {
    std::ranges::fill(loan.body, std::byte{});
    loans_.pop_back();
  }
  return result != Result::retry;
}

// Spoiling the body exposes a device that still needed it.
void TestRank::Loan::on_complete() {
  EXPECT_FALSE(body.empty()) << "completed twice";
  std::ranges::fill(body, std::byte{});
  body = std::vector<std::byte>();
}

void TestRank::send(int peer, std::size_t bytes, Way way) {
  wait_until([&] { return try_send(peer, bytes, way); });
}

void TestRank::send_key(int peer, RemoteKey key) {
  Link& to = link(peer);
  std::byte* space = nullptr;
  wait_until([&] { return (space = to.reserve(sizeof key)) != nullptr; });
  std::memcpy(space, &key, sizeof key);
  to.commit({.length = sizeof key, .kind = key_kind});
  ++peers_[peer].sent;
}

void TestRank::wait_until(const std::function<bool()>& done) {
  while (!done()) {
    if (device_->poll(*this)) continue;
    device_->sleep();
    ++sleeps;
  }
}

void TestRank::receive_up_to(int peer, int count) {
  wait_until([&] { return received(peer) >= count; });
}

void TestRank::flush() {
  wait_until([&] {
    std::erase_if(loans_, [](const Loan& loan) { return loan.body.empty(); });
    return loans_.empty() && std::ranges::none_of(links_, &Link::has_backlog);
  });
}

// Every other packet has a place, so both paths are taken.
std::byte* TestRank::place(Link& link, const Header& header) {
  Peer& peer = peers_.at(link.peer().rank);
  if (header.kind == key_kind) return nullptr;
  EXPECT_EQ(header.tag, peer.received) << "asked before the earlier packets were delivered";
  if (header.tag % 2 != 0) return nullptr;
  peer.placed.resize(header.length);
  return peer.placed.data();
}

void TestRank::deliver(Link& link, const Header& header, const std::byte* body) {
  const int from = link.peer().rank;
  EXPECT_EQ(&link, &this->link(from));
  const TestPacket expected(from, rank(), peers_.at(from).received++, header.length);
  if (header.kind == key_kind) {
    std::memcpy(&last_key, body, sizeof last_key);
    return;
  }
  EXPECT_EQ(std::memcmp(&header, &expected.header, sizeof header), 0)
      << "rank " << rank() << " expected packet " << expected.header.tag << " of rank " << from << ", got "
      << header.tag;
  // Replying first shows that the body outlasts the sink's own sends.
  if (on_packet) on_packet(from);
  EXPECT_TRUE(expected.body.empty() || std::memcmp(body, expected.body.data(), header.length) == 0)
      << "packet " << header.tag << " of " << header.length << " bytes from rank " << from << " is damaged";
}

}  // namespace weft
