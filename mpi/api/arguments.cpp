#include "mpi/api/arguments.hpp"

#include "mpi/core/names.hpp"

namespace weft::arg {

void fail_handle(HandleKind kind, const char* name, const void* handle, bool was_freed) {
  if (was_freed) fail(kind.error_class, name, " is ", kind.noun, " that has been freed");
  if (kind.error_class == MPI_ERR_COMM && (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF)) {
    fail(MPI_ERR_COMM, name, " is ", find_predefined_handle(handle)->name,
         ", which exists only between MPI_Init and MPI_Finalize");
  }
  if (const NamedValue* named = find_predefined_handle(handle)) {
    fail(kind.error_class, name, " is ", named->name, ", but the call needs ", kind.noun);
  }
  fail(kind.error_class, name, " is not ", kind.noun, "; was it never set?");
}

int thread_level(Process& /*process*/, Named<int> level) {
  for (const int valid : {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE}) {
    if (level.value == valid) return valid;
  }
  fail(MPI_ERR_ARG, level.name, " is ", level.value,
       ", but it must be MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE");
}

int color(Process& /*process*/, Named<int> color) {
  if (color.value >= 0 || color.value == MPI_UNDEFINED) return color.value;
  fail(MPI_ERR_ARG, color.name, " is ", color.value, ", but it must be 0 or more, or MPI_UNDEFINED");
}

const Info& hints(Process& process, Named<MPI_Info> info) {
  static const Info none;
  return info.value == MPI_INFO_NULL ? none : object(process, info);
}

}  // namespace weft::arg
