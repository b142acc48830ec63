#include "mpi/core/environment.hpp"

#include <chrono>

#include "mpi/core/c_string.hpp"

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;

}  // namespace

void abi_get_version(int& major, int& minor) {
  major = MPI_ABI_VERSION;
  minor = MPI_ABI_SUBVERSION;
}

void get_version(int& version, int& subversion) {
  version = MPI_VERSION;
  subversion = MPI_SUBVERSION;
}

int get_library_version(char* version) {
  return write_c_string(version, MPI_MAX_LIBRARY_VERSION_STRING, "Weft MPI " WEFT_VERSION);
}

int get_processor_name(Process& process, char* name) {
  return write_c_string(name, MPI_MAX_PROCESSOR_NAME, process.device->node_name());
}

double wtime(Process& process) {
  if (process.device) return process.device->now();
  // Programs start their stopwatch before MPI_Init, and a simulated clock starts there from zero.
  if (process.join().job().device == DeviceKind::sim) return 0;
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

double wtick() { return std::chrono::duration<double>(clock_resolution()).count(); }

}  // namespace weft
