#include "platform/program/clocks.hpp"

#include <set>

#include "platform/program/clock_calls.hpp"
#include "platform/text.hpp"

namespace weft {

TimeSource time_source;

std::string redirect_clocks(const TimeSource& source) {
  time_source = source;
  const ClockCalls calls = clock_calls();
  const std::vector<Module> modules = program_modules();
  std::set<std::string_view> real;
  for (const Module& module : modules) {
    if (is_listed(calls.runtimes, module.file_name)) continue;
    for (const Import& import : module.imports) {
      if (is_listed(calls.real, import.name)) real.insert(import.name);
      if (!is_listed(calls.obstacles, import.name)) continue;
      return text("sleeps and all clocks but MPI_Wtime stayed in real time, as ",
                  module.is_executable ? "the program" : module.file_name, " uses ", readable(import.name));
    }
  }
  redirect_all(modules, calls.redirects);
  std::string names;
  for (const std::string_view name : real) names += text(names.empty() ? "" : ", ", name);
  return names.empty() ? names : text(names, " stayed in real time");
}

}  // namespace weft
