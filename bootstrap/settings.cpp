#include "bootstrap/settings.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "platform/environment.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

const SettingInfo& info_of(Setting setting) { return *std::ranges::find(settings, setting, &SettingInfo::setting); }

// Or else 0.
int positive(std::string_view word) {
  int number = 0;
  const char* const end = word.data() + word.size();
  return std::from_chars(word.data(), end, number).ptr == end ? std::max(number, 0) : 0;
}

}  // namespace

std::string name_of(Setting setting) { return std::string(info_of(setting).name); }

bool is_for_whole_job(std::string_view name) {
  using enum Setting;
  const auto found = std::ranges::find(settings, name, &SettingInfo::name);
  return found != settings.end() &&
         std::ranges::count(std::array{interfaces, ports, host_timeout, ssh, fanout, cc, cxx}, found->setting) == 0;
}

std::string value_of(Setting setting) { return value_of(setting, environment_variable(name_of(setting))); }

std::string value_of(Setting setting, const std::optional<std::string>& variable) {
  const SettingInfo& info = info_of(setting);
  std::string value = variable.value_or("");
  if (value.empty()) return std::string(info.default_value);
  check_choice(setting, value, info.name);
  return value;
}

void check_choice(Setting setting, std::string_view value, std::string_view origin) {
  const std::string_view choices = info_of(setting).choices;
  const std::vector<std::string> listed = split(choices, '|');
  if (listed.empty() || std::ranges::find(listed, value) != listed.end()) return;
  throw std::invalid_argument(text(origin, " takes ", choices, ", not '", value, "'"));
}

PortRange ports_in(std::string_view value, std::string_view origin) {
  if (value.empty()) return {};
  const std::size_t dash = value.find_first_of("-:");
  const PortRange ports{positive(value.substr(0, dash)), positive(value.substr(dash == value.npos ? 0 : dash + 1))};
  if (ports.first != 0 && ports.first <= ports.last && ports.last <= 65535) return ports;
  throw std::invalid_argument(text(origin, " takes ports from 1 to 65535, as in 50000-50099, not '", value, "'"));
}

int count_in(std::string_view value, std::string_view origin) {
  if (const int count = positive(value)) return count;
  throw std::invalid_argument(text(origin, " takes a whole number from 1 up, not '", value, "'"));
}

DeviceKind device_named(std::string_view name) { return name == "tcp" ? DeviceKind::tcp : DeviceKind::shm; }

}  // namespace weft
