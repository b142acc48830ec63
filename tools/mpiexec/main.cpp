// mpiexec and mpirun.
#include <exception>
#include <stdexcept>

#include "platform/console.hpp"
#include "platform/scheduling.hpp"
#include "platform/tool_main.hpp"
#include "tools/mpiexec/agent.hpp"
#include "tools/mpiexec/doctor.hpp"
#include "tools/mpiexec/launcher.hpp"
#include "tools/mpiexec/options.hpp"
#include "tools/mpiexec/plan.hpp"

int weft::tool_main(const std::vector<std::string>& arguments) {
  using namespace launch;
  try {
    const int cores = usable_cores();
    const Options options = parse_options(arguments, cores);
    if (options.action == Action::agent) run_agent(cores);
    if (options.action == Action::doctor) return run_doctor(options);
    if (options.action == Action::run && options.ticket) run_guest(options, cores);
    if (options.action == Action::run || options.action == Action::serve) return run_job(options, cores);
    const std::string answer = options.action == Action::help ? help_text() : "Weft MPI " WEFT_VERSION "\n";
    return write_all(Stream::out, answer) ? status::failed : 0;
  } catch (const LaunchError& error) {
    report(error.what());
    return error.status;
  } catch (const std::invalid_argument& error) {
    report(error.what());
    return status::bad_usage;
  } catch (const std::exception& error) {
    report(error.what());
    return status::failed;
  }
}
