// The arguments of the call that made a datatype, in the order in which MPI_Type_get_contents gives them back.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "mpi/datatype/datatype.hpp"

namespace weft {

struct Process;

class Contents : public Object {
 public:
  explicit Contents(int its_combiner) : combiner(its_combiner) {}

  const int combiner;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Count> large_counts;  // only from the large-count constructors
  std::vector<Ref<Datatype>> types;
};

// An array of the program's that is to be filled, and the room that it is said to have.
template <class T>
struct Room {
  T* array;
  std::size_t length;
  const char* array_name;
  const char* length_name;
};

int type_get_envelope(const Datatype& type, int& integers, int& addresses, int& datatypes);
int type_get_envelope_c(const Datatype& type, MPI_Count& integers, MPI_Count& addresses, MPI_Count& large_counts,
                        MPI_Count& datatypes);

struct ContentsRoom {
  Room<int> integers;
  Room<MPI_Aint> addresses;
  Room<MPI_Count> large_counts;
  Room<MPI_Datatype> types;
  bool is_large;
};
void type_get_contents(Process& process, const Datatype& type, const ContentsRoom& room);

}  // namespace weft
