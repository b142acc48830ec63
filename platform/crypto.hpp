// Random bytes and message authentication, from the system's or a library's implementation.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace weft {

using Digest = std::array<std::byte, 32>;

// Fit for secrets and nonces.
void random_bytes(std::span<std::byte> out);

// Hexadecimal, with four random bits in each.
inline std::string random_digits(std::size_t count) {
  std::string digits(count, '0');
  random_bytes(std::as_writable_bytes(std::span(digits)));
  for (char& digit : digits) digit = "0123456789abcdef"[digit & 15];
  return digits;
}

inline std::span<const std::byte> bytes_of(std::string_view letters) { return std::as_bytes(std::span(letters)); }

Digest hmac_sha256(std::span<const std::byte> key, std::span<const std::byte> message);

// Takes the same time wherever the two differ, so the time tells an attacker nothing about a secret.
bool equal_in_constant_time(const Digest& left, const Digest& right);

}  // namespace weft
