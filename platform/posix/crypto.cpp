#include "platform/crypto.hpp"

#include <sodium.h>

#include <stdexcept>

namespace weft {
namespace {

void start_sodium() {
  if (sodium_init() < 0) throw std::runtime_error("cannot start libsodium");
}

const unsigned char* octets(const std::byte* bytes) { return reinterpret_cast<const unsigned char*>(bytes); }

}  // namespace

void random_bytes(std::span<std::byte> out) {
  start_sodium();
  randombytes_buf(out.data(), out.size());
}

Digest hmac_sha256(std::span<const std::byte> key, std::span<const std::byte> message) {
  start_sodium();
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, octets(key.data()), key.size());
  crypto_auth_hmacsha256_update(&state, octets(message.data()), message.size());
  Digest digest;
  crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

bool equal_in_constant_time(const Digest& left, const Digest& right) {
  return crypto_verify_32(octets(left.data()), octets(right.data())) == 0;
}

}  // namespace weft
