#include "platform/environment.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

namespace weft {

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::int64_t process_id() { return getpid(); }

std::chrono::nanoseconds clock_resolution() {
  timespec step{};
  clock_getres(CLOCK_MONOTONIC, &step);
  return std::chrono::seconds(step.tv_sec) + std::chrono::nanoseconds(step.tv_nsec);
}

}  // namespace weft
