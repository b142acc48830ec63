// Random bytes and message authentication, from the system's or a library's implementation.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace weft {

using Digest = std::array<std::byte, 32>;

// Fit for secrets and nonces.
void random_bytes(std::span<std::byte> out);

Digest hmac_sha256(std::span<const std::byte> key, std::span<const std::byte> message);

// Takes the same time wherever the two differ, so the time tells an attacker nothing about a secret.
bool equal_in_constant_time(const Digest& left, const Digest& right);

}  // namespace weft
