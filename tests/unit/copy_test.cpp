#include "platform/copy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace weft {
namespace {

TEST(Copy, EveryFormCopiesExactlyItsRange) {
  std::mt19937 random(3);
  const auto plain = [](std::byte* to, const std::byte* from, std::size_t bytes) { copy_bytes(to, from, bytes); };
  const auto streaming = [](std::byte* to, const std::byte* from, std::size_t bytes) {
    copy_past_cache(to, from, bytes, true);
  };
  for (const auto copy : {+plain, copy_changed_lines, +streaming}) {
    for (int trial = 0; trial < 1500; ++trial) {
      const std::size_t bytes = trial < 200 ? trial : random() % 6000;
      const std::size_t offset = random() % 64;
      std::vector<std::byte> to(offset + bytes + 64);
      std::ranges::generate(to, [&] { return static_cast<std::byte>(random()); });
      // From no byte changed to all of them.
      std::vector<std::byte> expected = to;
      const unsigned one_in = 1U << random() % 14;
      for (std::size_t at = offset; at < offset + bytes; ++at) {
        if (random() % one_in == 0) expected[at] = ~expected[at];
      }
      const std::vector<std::byte> from(expected.data() + offset, expected.data() + offset + bytes);
      copy(to.data() + offset, from.data(), bytes);
      ASSERT_TRUE(to == expected) << bytes << " bytes at offset " << offset;
    }
  }
}

}  // namespace
}  // namespace weft
