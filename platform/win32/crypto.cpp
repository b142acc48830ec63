#include "platform/crypto.hpp"

#include <stdexcept>

#include "platform/text.hpp"
#include "platform/win32/win32.hpp"

// Needs <windows.h> first.
#include <bcrypt.h>

namespace weft {
namespace {

void check(NTSTATUS status, const char* what) {
  if (!BCRYPT_SUCCESS(status)) throw std::runtime_error(text("cannot ", what, ": BCrypt status ", status));
}

// BCrypt takes its inputs as pointers to non-const, and does not write to them.
UCHAR* octets(const std::byte* bytes) { return reinterpret_cast<UCHAR*>(const_cast<std::byte*>(bytes)); }

ULONG length(std::span<const std::byte> bytes) { return static_cast<ULONG>(bytes.size()); }

BCRYPT_ALG_HANDLE open_hmac_provider() {
  BCRYPT_ALG_HANDLE provider = nullptr;
  check(BCryptOpenAlgorithmProvider(&provider, BCRYPT_SHA256_ALGORITHM, nullptr, BCRYPT_ALG_HANDLE_HMAC_FLAG),
        "open HMAC-SHA-256");
  return provider;
}

}  // namespace

void random_bytes(std::span<std::byte> out) {
  check(BCryptGenRandom(nullptr, octets(out.data()), length(out), BCRYPT_USE_SYSTEM_PREFERRED_RNG), "get random bytes");
}

Digest hmac_sha256(std::span<const std::byte> key, std::span<const std::byte> message) {
  // Opening a provider is slow, and threads may share one.
  static BCRYPT_ALG_HANDLE provider = open_hmac_provider();
  Digest digest;
  check(BCryptHash(provider, octets(key.data()), length(key), octets(message.data()), length(message),
                   octets(digest.data()), length(digest)),
        "compute HMAC-SHA-256");
  return digest;
}

// BCrypt has no such call. The volatile keeps the compiler from leaving the loop early.
bool equal_in_constant_time(const Digest& left, const Digest& right) {
  volatile std::byte difference{};
  for (std::size_t i = 0; i < left.size(); ++i) difference = difference | (left[i] ^ right[i]);
  return difference == std::byte{};
}

}  // namespace weft
