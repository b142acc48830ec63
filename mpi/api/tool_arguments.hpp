// The checks of the tool interface.
#pragma once

#include <span>

#include "mpi/api/arguments.hpp"
#include "mpi/tool/tools.hpp"

namespace weft::arg {

inline Tools& tools(Process& process) {
  if (!process.tools || process.tools->users == 0) fail(MPI_T_ERR_NOT_INITIALIZED);
  return *process.tools;
}

inline WantedText wanted_text(Process& /*process*/, Named<char*> buffer, Named<int*> size) {
  return {buffer.value, size.value};
}

inline std::span<int> wanted_indices(Process& process, Named<int> length, Named<int*> indices) {
  const std::size_t count = not_negative(length, MPI_ERR_ARG);
  return {count > 0 ? pointer(process, indices) : nullptr, count};
}

}  // namespace weft::arg
