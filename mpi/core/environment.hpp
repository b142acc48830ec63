// What a program can ask about the library and its machine.
#pragma once

#include "mpi/core/process.hpp"

namespace weft {

void abi_get_version(int& major, int& minor);
void get_version(int& version, int& subversion);
int get_library_version(char* version);
int get_processor_name(Process& process, char* name);

double wtime(Process& process);
double wtick();

// The standard defines this for profiling libraries to replace, and has MPI itself do nothing.
inline void pcontrol(int /*level*/) {}

}  // namespace weft
