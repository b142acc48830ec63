// How two ranks find each other and prove that they belong to the same job.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"
#include "platform/crypto.hpp"

namespace weft::tcp {

inline constexpr std::uint32_t protocol_version = 1;
inline constexpr std::string_view loopback = "127.0.0.1";

// 128 random bits as hexadecimal digits, which any launcher can carry.
using Nonce = std::array<char, 32>;
Nonce fresh_nonce();

// What a listener publishes through the bootstrap.
struct Address {
  static constexpr std::string_view key = "tcp";
  static Address parse(std::string_view published);
  std::string to_text() const;

  std::vector<std::string> hosts;  // numeric, so that no name is looked up
  std::uint16_t port = 0;
  Nonce challenge{};
};

// All that it takes to connect to a listener.
struct Contact {
  // Throws unless to_text() could have written it, so nothing but loopback is ever dialled.
  static Contact parse(std::string_view written);
  // For a printable secret.
  std::string to_text() const;

  Address address;
  Secret secret{};
};

// 128 random bits, which can be part of a name.
Secret printable_secret();

// Which way a greeting goes: the end that dialled says hello, and the end that listened answers.
enum class Role : std::uint32_t { hello = 1, welcome = 2 };

// The first bytes in each direction. Its layout is the same in every protocol version.
struct Greeting {
  std::array<char, 4> magic{'w', 'e', 'f', 't'};
  Little<std::uint32_t> version = protocol_version;
  Little<std::uint32_t> role = 0;
  Little<std::uint32_t> from_job = 0;
  Little<std::int32_t> from_rank = 0;
  Little<std::uint32_t> to_job = 0;
  Little<std::int32_t> to_rank = 0;
  Nonce nonce{};
  Digest proof{};

  PeerId sender() const { return {from_job, from_rank}; }
};
static_assert(sizeof(Greeting) == 92);

// One rank's identity and the secret of the end that listens, which within a job is the job's.
class Credentials {
 public:
  Credentials(PeerId self, const Secret& secret) : self_(self), secret_(secret) {}

  PeerId self() const { return self_; }

  // `challenge` is the receiver's nonce: the published one for a hello, and the hello's own for a welcome.
  Greeting greet(Role role, PeerId peer, const Nonce& challenge) const;
  // Covers the challenge and every field before `proof`.
  Digest proof_of(const Greeting& greeting, const Nonce& challenge) const;
  // Whether a holder of the secret made this greeting for this rank. Throws if it did so in another protocol version.
  bool trusts(const Greeting& greeting, Role role, const Nonce& challenge) const;

 private:
  PeerId self_;
  Secret secret_;
};

}  // namespace weft::tcp
