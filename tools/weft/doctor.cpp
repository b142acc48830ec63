// weft doctor: mpiexec does the work, since it is its way to the hosts that is to be tried.
#include <CLI/CLI.hpp>
#include <cstdlib>

#include "platform/process.hpp"
#include "tools/weft/commands.hpp"

namespace weft::tool {

void add_doctor(CLI::App& app) {
  CLI::App* const doctor = app.add_subcommand("doctor", "Says which host or pair of hosts cannot work, and why");
  // Its help flag would take -hosts for -h.
  doctor->set_help_flag("--help", "Shows this text");
  doctor->footer("Takes mpiexec's options for hosts, as in: weft doctor -hostfile hosts --ports 50000-50099");
  doctor->prefix_command()->callback([doctor] {
    std::vector<std::string> command{mpiexec_path(), "--doctor"};
    for (const std::string& word : doctor->remaining()) command.push_back(word);
    if (const int status = run_program(command)) std::exit(status);
  });
}

}  // namespace weft::tool
