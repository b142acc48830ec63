// The predefined datatypes for MPI_MINLOC and MPI_MAXLOC.
#pragma once

#include <mpi.h>

#include <vector>

#include "mpi/datatype/datatype.hpp"

namespace weft {

struct NamedPair {
  MPI_Datatype handle;
  MPI_Datatype value;
  MPI_Datatype index;
};
std::vector<NamedPair> named_pairs();

Ref<Datatype> make_pair_type(Datatype& value, Datatype& index);

}  // namespace weft
