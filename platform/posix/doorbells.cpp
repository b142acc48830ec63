#include "platform/doorbells.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace weft {

// A futex is known by its word alone.
struct Doorbells::State {};

Doorbells::Doorbells(const SharedSpace& /*space*/) {}

Doorbells::~Doorbells() = default;

void Doorbells::sleep(int /*bell*/, Word& word, std::uint32_t expected, std::chrono::milliseconds limit) {
  const timespec timeout{.tv_sec = limit.count() / 1000, .tv_nsec = limit.count() % 1000 * 1'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT, expected, &timeout, nullptr, 0);
}

void Doorbells::ring(int /*bell*/, Word& word) { syscall(SYS_futex, &word, FUTEX_WAKE, 1, nullptr, nullptr, 0); }

}  // namespace weft
