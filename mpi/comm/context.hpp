// What keeps one communicator's messages apart from another's. Each member derives a new context by itself, from
// values that all members know, so making a communicator needs no agreement and their number has no limit.
#pragma once

#include <cstdint>

namespace weft {

class Context {
 public:
  static constexpr Context named(std::uint64_t name) { return Context(0).derive(name); }

  // Two derived contexts are equal by a chance of one in 2^62.
  constexpr Context derive(std::uint64_t value) const {
    return Context(scramble(scramble(bits_) + value) & ~channel_bits);
  }

  // The channels of one communicator.
  constexpr std::uint64_t point_to_point() const { return bits_; }
  constexpr std::uint64_t collective() const { return bits_ | 1; }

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
