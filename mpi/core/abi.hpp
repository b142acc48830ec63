// What a program can ask about the ABI, and tell the library about its Fortran compiler.
#pragma once

#include <cstddef>

#include "mpi/core/process.hpp"

namespace weft {

Ref<Info> abi_get_info();

// The library's Fortran datatypes are fixed, so these calls accept only facts that agree with them.
void abi_set_fortran_info(Process& process, const Info& info);
void abi_set_fortran_booleans(Process& process, int size, const void* truth, const void* falsehood);
// Nothing, and false, until they have been set.
Ref<Info> abi_get_fortran_info(Process& process);
bool abi_get_fortran_booleans(Process& process, int size, void* truth, void* falsehood);

template <class Handle>
int to_int(Process& process, Handle handle) {
  return process.table(handle).to_int(handle);
}

template <class Handle>
Handle from_int(Process& process, int number) {
  return process.table(Handle{}).from_int(number);
}

}  // namespace weft
