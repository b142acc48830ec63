// The seeded delays of --jitter. Each depends only on the seed, the sender and how many packets it has sent.
#pragma once

#include <cstdint>

#include "sim/time.hpp"

namespace weft::sim {

class Jitter {
 public:
  Jitter(Time most, std::uint64_t seed, int rank) : most_(most), state_(mixed(mixed(seed) + rank)) {}

  // From 0 to the most, evenly.
  Time next() { return most_ == Time(0) ? most_ : Time(mixed(++state_) % (most_.count() + 1)); }

 private:
  // SplitMix64. The standard's distributions differ from one C++ library to another.
  static std::uint64_t mixed(std::uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  Time most_;
  std::uint64_t state_;
};

}  // namespace weft::sim
