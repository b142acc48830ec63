#include "devices/tcp/greeting.hpp"

#include <bit>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include "devices/tcp/reach.hpp"
#include "platform/text.hpp"

namespace weft::tcp {

Nonce fresh_nonce() {
  Nonce nonce;
  random_digits(nonce.size()).copy(nonce.data(), nonce.size());
  return nonce;
}

std::string Address::to_text() const {
  std::string written = text(std::string_view(challenge.data(), challenge.size()), ',', port);
  for (const std::string& host : hosts) written += text(',', host);
  return written;
}

Address Address::parse(std::string_view published) {
  Address address;
  const std::size_t port_start = address.challenge.size() + 1;
  const std::size_t port_end = published.find(',', port_start);
  if (port_end != std::string_view::npos) address.hosts = split(published.substr(port_end), ',');
  if (address.hosts.empty() || address.hosts.size() > most_addresses ||
      std::from_chars(&published[port_start], &published[port_end], address.port).ec != std::errc()) {
    throw std::runtime_error(text("'", published, "' is not the address of a rank"));
  }
  published.copy(address.challenge.data(), address.challenge.size());
  return address;
}

Secret printable_secret() { return std::bit_cast<Secret>(fresh_nonce()); }

std::string Contact::to_text() const {
  return text(std::string_view(reinterpret_cast<const char*>(secret.data()), secret.size()), address.to_text());
}

Contact Contact::parse(std::string_view written) {
  Contact contact;
  written.remove_prefix(written.copy(reinterpret_cast<char*>(contact.secret.data()), contact.secret.size()));
  contact.address = Address::parse(written);
  if (contact.address.hosts != Reach::this_machine().addresses)
    throw std::runtime_error("a contact does not lead to this machine");
  return contact;
}

Greeting Credentials::greet(Role role, PeerId peer, const Nonce& challenge) const {
  Greeting greeting{.role = static_cast<std::uint32_t>(role),
                    .from_job = self_.job,
                    .from_rank = self_.rank,
                    .to_job = peer.job,
                    .to_rank = peer.rank,
                    .nonce = fresh_nonce()};
  greeting.proof = proof_of(greeting, challenge);
  return greeting;
}

Digest Credentials::proof_of(const Greeting& greeting, const Nonce& challenge) const {
  // The challenge stands where the proof will.
  static_assert(sizeof(Nonce) == sizeof(Digest));
  Greeting message = greeting;
  std::memcpy(message.proof.data(), challenge.data(), challenge.size());
  return hmac_sha256(secret_, std::as_bytes(std::span(&message, 1)));
}

bool Credentials::trusts(const Greeting& greeting, Role role, const Nonce& challenge) const {
  if (!equal_in_constant_time(greeting.proof, proof_of(greeting, challenge))) return false;
  if (greeting.version != protocol_version) {
    throw std::runtime_error(text("rank ", greeting.sender().rank, " speaks version ", std::uint32_t{greeting.version},
                                  " of Weft's TCP protocol and rank ", self_.rank, " speaks version ", protocol_version,
                                  "; run both with the same Weft"));
  }
  return greeting.role == static_cast<std::uint32_t>(role) && PeerId{greeting.to_job, greeting.to_rank} == self_;
}

}  // namespace weft::tcp
