// An integer stored little-endian on every processor, for anything that crosses between processes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>

namespace weft {

template <std::integral T>
class Little {
 public:
  Little() = default;
  constexpr Little(T value) : stored_(convert(value)) {}
  constexpr operator T() const { return convert(stored_); }

 private:
  static constexpr T convert(T value) {
    if constexpr (std::endian::native == std::endian::little) return value;
    auto bytes = std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
    std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<T>(bytes);
  }

  T stored_;
};

}  // namespace weft
