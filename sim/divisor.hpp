// Divides by a fixed number with one multiplication, since every hop of every packet divides a few times.
#pragma once

#include <bit>
#include <cstdint>

namespace weft::sim {

// Exact for a divisor from 1 and a dividend from 0, both under 2^31.
class Divisor {
 public:
  explicit Divisor(std::uint32_t value)
      : value_(value),
        shift_(31 + std::bit_width(value - 1)),
        reciprocal_(((std::uint64_t{1} << shift_) + value - 1) / value) {}

  std::uint32_t value() const { return value_; }

  friend std::uint32_t operator/(std::uint32_t dividend, const Divisor& divisor) {
    return static_cast<std::uint32_t>(dividend * divisor.reciprocal_ >> divisor.shift_);
  }
  friend std::uint32_t operator%(std::uint32_t dividend, const Divisor& divisor) {
    return dividend - dividend / divisor * divisor.value_;
  }

 private:
  std::uint32_t value_;
  std::uint32_t shift_;
  std::uint64_t reciprocal_;
};

}  // namespace weft::sim
