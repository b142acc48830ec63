#include "tools/mpiexec/report_request.hpp"

#include "bootstrap/settings.hpp"
#include "platform/environment.hpp"
#include "platform/text.hpp"
#include "tools/mpiexec/plan.hpp"

namespace weft::launch {
namespace {

constexpr std::size_t usual_most_events = 2'000'000;

std::string command_of(const Options& options) {
  std::string command;
  for (const App& app : options.apps) {
    if (!command.empty()) command += " :";
    for (const std::string& argument : app.arguments) command += text(command.empty() ? "" : " ", argument);
  }
  return command;
}

std::string setting_of(const Options& options) {
  if (options.net) return text("simulated on ", *options.net, ", computing ", options.compute.value_or("measured"));
  const std::string device =
      options.device.value_or(value_of(Setting::device, variable_in(options.variables, name_of(Setting::device))));
  return text(device == "auto" ? "shm" : device, " on ", host_name());
}

}  // namespace

recording::Request report_request(const Options& options) {
  return {options.report, options.trace, options.most_events.value_or(usual_most_events), command_of(options),
          setting_of(options)};
}

}  // namespace weft::launch
