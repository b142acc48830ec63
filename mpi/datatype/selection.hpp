// The calls that select a predefined datatype by its properties. Those that have no name are made once and kept.
#pragma once

#include <mpi.h>

namespace weft {

class Datatype;
struct Process;

MPI_Datatype type_match_size(int type_class, int size);
MPI_Datatype type_create_f90_integer(Process& process, int range);
MPI_Datatype type_create_f90_real(Process& process, int precision, int range);
MPI_Datatype type_create_f90_complex(Process& process, int precision, int range);
// MPI_DATATYPE_NULL if MPI_MINLOC cannot work on such a pair.
MPI_Datatype type_get_value_index(Process& process, Datatype& value, Datatype& index);

}  // namespace weft
