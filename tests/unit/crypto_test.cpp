#include "platform/crypto.hpp"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace weft {
namespace {

std::string hmac_in_hex(std::string_view key, std::string_view message) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const std::byte byte : hmac_sha256(std::as_bytes(std::span(key)), std::as_bytes(std::span(message)))) {
    hex += digits[std::to_integer<std::size_t>(byte) / 16];
    hex += digits[std::to_integer<std::size_t>(byte) % 16];
  }
  return hex;
}

TEST(Crypto, HmacGivesTheAnswersOfRfc4231) {
  EXPECT_EQ(hmac_in_hex(std::string(20, '\x0b'), "Hi There"),
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7");
  EXPECT_EQ(hmac_in_hex("Jefe", "what do ya want for nothing?"),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  EXPECT_EQ(hmac_in_hex(std::string(131, '\xaa'), "Test Using Larger Than Block-Size Key - Hash Key First"),
            "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

TEST(Crypto, RandomBytesDoNotRepeat) {
  Digest first{};
  Digest second{};
  random_bytes(first);
  random_bytes(second);
  EXPECT_NE(first, second);
}

TEST(Crypto, ComparisonSeesEveryByte) {
  Digest digest{};
  random_bytes(digest);
  EXPECT_TRUE(equal_in_constant_time(digest, digest));
  for (std::size_t i = 0; i < digest.size(); ++i) {
    Digest other = digest;
    other[i] ^= std::byte{1};
    EXPECT_FALSE(equal_in_constant_time(digest, other)) << "byte " << i;
  }
}

}  // namespace
}  // namespace weft
