#include "bootstrap/protocol.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "bootstrap/settings.hpp"

namespace weft::control {
namespace {

TEST(Ticket, SurvivesTheRoundTrip) {
  const Ticket ticket{
      {0xFFFFFFFF, 6, 7, 2, 4, 1LL << 40, DeviceKind::sim}, 3, "5:1:2,6:1:3", "Local\\weft-1", 1800000000, true};
  const Ticket copy = decode_ticket(encode(ticket));
  EXPECT_EQ(encode(copy), encode(ticket));
  EXPECT_EQ(copy.job.rank, 6);
  EXPECT_EQ(copy.memory, ticket.memory);
  EXPECT_TRUE(copy.hosts_all_ranks);
}

TEST(Ticket, OfAnotherVersionNamesBoth) {
  try {
    decode_ticket("99 anything");
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_NE(std::string(error.what()).find("version 99 and this library version 5"), std::string::npos);
  }
}

TEST(Ticket, DamageIsRefused) {
  EXPECT_NO_THROW(decode_ticket("5 1 0 2 0 1 9 0 0 0 a b 5 0 0"));
  for (const char* damaged :
       {"", "x", "5", "5 1 0 2 0 1 9 0 0 0 a", "5 1 0 2 0 1 9 0 0 0 a b 5 0 0 c", "5 1 2 2 0 1 9 0 0 0 a b 5 0 0",
        "5 1 -1 2 0 1 9 0 0 0 a b 5 0 0", "5 1 0 2 0 0 9 0 0 0 a b 5 0 0", "5 1 0 2 0 1 9 7 0 0 a b 5 0 0"}) {
    EXPECT_THROW(decode_ticket(damaged), std::runtime_error) << damaged;
  }
}

TEST(Decoder, FindsMessagesHoweverTheyAreCut) {
  const std::vector<Message> sent{{Kind::put, 0, "key", std::string("a\0b", 3)}, {Kind::fence}, {Kind::abort, -1}};
  std::string bytes;
  for (const Message& message : sent) bytes += encode(message);
  for (std::size_t step = 1; step <= bytes.size(); ++step) {
    Decoder decoder;
    std::vector<Message> received;
    for (std::size_t start = 0; start < bytes.size(); start += step) {
      decoder.feed(bytes.substr(start, step));
      while (const std::optional<Message> message = decoder.next()) received.push_back(*message);
    }
    EXPECT_EQ(received, sent);
  }
}

TEST(Decoder, RefusesABadHeaderBeforeItsBodyArrives) {
  for (const std::size_t field_top_byte : {3, 11, 15}) {
    std::string bytes = encode(Message{Kind::put});
    bytes[field_top_byte] = '\x7F';
    Decoder decoder;
    decoder.feed(bytes);
    EXPECT_ANY_THROW(decoder.next());
  }
}

TEST(Message, LengthsAreBounded) {
  EXPECT_NO_THROW(encode(Message{Kind::put, 0, std::string(max_key, 'k'), std::string(max_value, 'v')}));
  EXPECT_THROW(encode(Message{Kind::put, 0, std::string(max_key + 1, 'k')}), std::length_error);
  EXPECT_THROW(encode(Message{Kind::put, 0, "", std::string(max_value + 1, 'v')}), std::length_error);
}

TEST(Settings, TakeOnlyTheirChoices) {
  EXPECT_EQ(value_of(Setting::device, std::nullopt), "auto");
  EXPECT_EQ(value_of(Setting::device, ""), "auto");
  EXPECT_EQ(value_of(Setting::device, "tcp"), "tcp");
  EXPECT_EQ(value_of(Setting::cc, "any text"), "any text");
  EXPECT_THROW(value_of(Setting::device, "shm|tcp"), std::invalid_argument);
}

TEST(SpawnRequest, SurvivesEncodingAndIsRefusedIfCutShort) {
  const SpawnRequest request{"/here", "port", {{2, {"a.out", "", "two words"}, "work", "bin", "localhost"}}};
  const std::string encoded = encode(request);
  EXPECT_EQ(decode_spawn_request(encoded), request);
  for (std::size_t bytes = 0; bytes < encoded.size(); ++bytes) {
    EXPECT_THROW(decode_spawn_request(encoded.substr(0, bytes)), std::runtime_error) << bytes;
  }
}

}  // namespace
}  // namespace weft::control
