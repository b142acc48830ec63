#include "bootstrap/settings.hpp"

#include <algorithm>
#include <stdexcept>

#include "platform/environment.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

const SettingInfo& info_of(Setting setting) { return *std::ranges::find(settings, setting, &SettingInfo::setting); }

}  // namespace

std::string name_of(Setting setting) { return std::string(info_of(setting).name); }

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

DeviceKind device_named(std::string_view name) { return name == "tcp" ? DeviceKind::tcp : DeviceKind::shm; }

}  // namespace weft
