// Each instance goes through the executable's own entry point. MinGW's start-up first does what must happen only once,
// such as its relocations, and notes that in its variables. Then it sets a filter for exceptions, and from there on it
// copies the arguments, runs the constructors and calls main. So the instances begin with the variables as they are
// at that call.
#include <utility>

#include "platform/program/instance.hpp"
#include "platform/program/win32/loaded.hpp"

namespace weft {
namespace {

LPTOP_LEVEL_EXCEPTION_FILTER WINAPI set_filter(LPTOP_LEVEL_EXCEPTION_FILTER filter) {
  static bool has_started = false;
  if (std::exchange(has_started, true)) {
    SetUnhandledExceptionFilter(filter);
    return nullptr;  // or the filter, which is the same in every instance, would call itself as its predecessor
  }
  const Loaded executable;
  std::vector<Variable> variables;
  for (const IMAGE_SECTION_HEADER& section : executable.sections()) {
    if (holds_variables(section))
      variables.emplace_back(executable.at<std::byte>(section.VirtualAddress), section.Misc.VirtualSize);
  }
  constexpr int most_streams = 2048;
  _setmaxstdio(most_streams);
  run_instances(std::move(variables));
  return nullptr;
}

}  // namespace

void intercept_start(const Module& executable) {
  redirect_all({&executable, 1}, std::array{Redirect("SetUnhandledExceptionFilter", set_filter)});
}

void start_instance() {
  const Loaded executable;
  exit_instance(executable.at<int()>(executable.headers().OptionalHeader.AddressOfEntryPoint)());
}

}  // namespace weft
