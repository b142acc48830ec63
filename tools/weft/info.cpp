// weft info: the version, this machine, its devices and the settings.
#include <CLI/CLI.hpp>

#include "bootstrap/settings.hpp"
#include "platform/environment.hpp"
#include "platform/scheduling.hpp"
#include "platform/text.hpp"
#include "tools/weft/commands.hpp"

namespace weft::tool {
namespace {

// A bad value is what the user may have come to find, so it is shown and does not end the list.
std::string describe_value(const SettingInfo& info) {
  try {
    const std::string value = value_of(info.setting);
    if (value.empty()) return " is not set";
    return text(" = ", value, value == info.default_value ? " (default)" : "");
  } catch (const std::invalid_argument& error) {
    return text(" is wrong: ", error.what());
  }
}

void show_info() {
  std::string out = text("Weft MPI " WEFT_VERSION ", MPI 5.0 with the standard ABI\nHost ", host_name(), ", ",
                         usable_cores(), " usable cores\n");
  out +=
      "\nDevices\n"
      "  shm  Shared memory, between the ranks of one host\n"
      "  tcp  TCP\n"
      "  sim  Simulated networks, with mpiexec --net\n"
      "\nSettings\n";
  for (const SettingInfo& info : settings) {
    out += text("  ", info.name, describe_value(info), "\n      ", info.help, '\n');
    if (!info.choices.empty()) out += text("      One of ", info.choices, '\n');
  }
  print(out);
}

}  // namespace

void add_info(CLI::App& app) {
  app.add_subcommand("info", "Shows the version, the devices, and the settings with their values")->callback(show_info);
}

}  // namespace weft::tool
