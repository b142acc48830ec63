// The `weft` tool.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <sstream>
#include <system_error>

#include "platform/console.hpp"
#include "platform/process.hpp"
#include "platform/suggest.hpp"
#include "platform/text.hpp"
#include "platform/tool_main.hpp"
#include "tools/weft/commands.hpp"

namespace weft {
namespace {

constexpr int failed = 1;
constexpr int bad_usage = 2;

void check_subcommand(CLI::App& app, const std::string& typed) {
  std::vector<std::string> names;
  for (const CLI::App* subcommand : app.get_subcommands({})) names.push_back(subcommand->get_name());
  if (typed.starts_with('-') || std::ranges::find(names, typed) != names.end()) return;
  throw CLI::ValidationError(text("unknown command '", typed, "'; ", suggest(typed, names)));
}

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Weft MPI's tool", "weft");
  app.allow_windows_style_options(false);  // a path may start with a slash
  app.set_version_flag("--version", "Weft MPI " WEFT_VERSION);
  app.require_subcommand(1);
  tool::add_info(app);
  tool::add_nets(app);
  tool::add_fit(app);
  tool::add_sweep(app);
  tool::add_doctor(app);
  try {
    if (arguments.empty()) throw CLI::CallForHelp();
    check_subcommand(app, arguments.front());
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    tool::print(answer.str());
  } catch (const CLI::ParseError& error) {
    report(text(error.what(), " (--help shows the usage)"));
    return bad_usage;
  }
  return 0;
}

}  // namespace

std::string tool::mpiexec_path() {
  const std::filesystem::path mpiexec = own_executable().replace_filename("mpiexec");
  return to_utf8(executable_at(mpiexec).value_or(mpiexec));
}

void tool::print(std::string_view utf8) {
  const std::error_code error = write_all(Stream::out, encode_for(Stream::out, utf8));
  if (error && error != std::errc::broken_pipe) throw std::system_error(error, "cannot write the output");
}

int tool_main(const std::vector<std::string>& arguments) {
  try {
    return run(arguments);
  } catch (const std::exception& error) {
    report(error.what());
    return failed;
  }
}

}  // namespace weft
