#include "sim/takeover.hpp"

#include <cstdlib>

#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "sim/fiber_host.hpp"
#include "sim/program_time.hpp"

namespace weft::sim {
namespace {

// A bad ticket is for MPI_Init to report.
std::optional<control::Ticket> own_ticket() {
  const std::optional<std::string> written = environment_variable(control::ticket_variable);
  try {
    return written ? std::optional(control::decode_ticket(*written)) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

void take_over_if_simulated(Variable rank_state) noexcept try {
  const std::optional<control::Ticket> ticket = own_ticket();
  if (!ticket || ticket->job.device != DeviceKind::sim) return;
  start_program_time(std::chrono::seconds(ticket->start_time));
  if (!ticket->hosts_all_ranks) return;
  remove_environment_variable(control::ticket_variable);
  host_ranks_as_fibers(*ticket, {rank_state, program_time_variable()});
} catch (const std::exception& fault) {
  report(fault.what());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace weft::sim
