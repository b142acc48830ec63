#include "mpi/core/process.hpp"

namespace weft {

Process::Process() {
  define_errhandlers(*this);
  groups.define(MPI_GROUP_EMPTY, GroupBuilder().finish());
}

Bootstrap& Process::join() {
  if (!bootstrap) bootstrap = join_job();
  return *bootstrap;
}

}  // namespace weft
