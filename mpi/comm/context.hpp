// What keeps one communicator's messages apart from another's. Each member derives a new context by itself, from
// values that all members know, so making a communicator needs no agreement and their number has no limit.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft {

// What a context is for, when it is not that of a communicator's next child.
enum class Purpose : std::uint8_t { unique, one_side, leaders, subgroup, shmem };

class Context {
 public:
  static constexpr Context named(std::uint64_t name) { return Context(0).derive(name); }
  static constexpr Context root(Purpose purpose) { return Context(0).aside(purpose); }

  // For telling a context to another process.
  static constexpr Context from_bits(std::uint64_t bits) { return Context(bits & ~channel_bits); }
  constexpr std::uint64_t bits() const { return bits_; }

  // Two derived contexts are equal by a chance of one in 2^62.
  constexpr Context derive(std::uint64_t value) const {
    return Context(scramble(scramble(bits_) + value) & ~channel_bits);
  }
  constexpr Context derive(std::string_view bytes) const {
    Context derived = derive(bytes.size());
    for (const char byte : bytes) derived = derived.derive(static_cast<unsigned char>(byte));
    return derived;
  }
  // Children count from 1, so this is none of theirs.
  constexpr Context aside(Purpose purpose) const { return derive(0).derive(static_cast<std::uint64_t>(purpose)); }

  // The channels of one communicator.
  constexpr std::uint64_t point_to_point() const { return bits_; }
  constexpr std::uint64_t collective() const { return bits_ | 1; }
  constexpr std::uint64_t partitioned() const { return bits_ | 2; }

 private:
  static constexpr std::uint64_t channel_bits = 3;

  constexpr explicit Context(std::uint64_t bits) : bits_(bits) {}

  // The output function of SplitMix64. Unlike std::hash, it is the same on every system of a job.
  static constexpr std::uint64_t scramble(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  std::uint64_t bits_;
};

}  // namespace weft
