// Where the simulator meets the program: the calls of mpi-ext.h, and the moment that this library is loaded.
#include <mpi-ext.h>

#include <cmath>

#include "mpi/api/arguments.hpp"
#include "mpi/api/entry.hpp"
#include "sim/program_time.hpp"
#include "sim/takeover.hpp"

using namespace weft;

namespace {

[[maybe_unused]] const bool is_loaded = (sim::take_over_if_simulated(bytes_of(current_process)), true);

}  // namespace

extern "C" WEFT_EXPORT int MPIX_Is_simulated(int* flag) try {
  if (flag == nullptr) fail(MPI_ERR_ARG, "flag is a null pointer");
  *flag = sim::is_simulated() ? 1 : 0;
  return MPI_SUCCESS;
} catch (...) {
  return handle_error({"MPIX_Is_simulated"});
}

extern "C" WEFT_EXPORT int MPIX_Declare_computing(double seconds) try {
  const AnyTimeEntry entry;
  if (!std::isfinite(seconds) || seconds < 0) fail(MPI_ERR_ARG, "seconds is negative or not finite");
  sim::declare_computing(sim::from_seconds(seconds));
  return MPI_SUCCESS;
} catch (...) {
  return handle_error({"MPIX_Declare_computing"});
}
