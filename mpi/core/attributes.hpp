// Attributes: the values that a program keeps on a communicator, datatype or window, each under a key of its own making
// that says how it is copied and deleted.
#pragma once

#include <mpi.h>

#include <map>
#include <vector>

#include "mpi/core/object.hpp"

namespace weft {

struct Process;
class Comm;
class Datatype;
class Keyval;
class Window;

struct Attribute {
  Ref<Keyval> key;
  void* value;
};
using Attributes = std::vector<Attribute>;  // oldest first

// A key stays here until it has been freed and no attribute uses it.
struct Keyvals {
  std::map<int, Keyval*> by_number;
  int last_number = 4095;
};

// For the calls that duplicate an object. If a copy function fails, what was copied so far is deleted again.
void copy_attributes(Process& process, Comm& from, Comm& to);
void copy_attributes(Process& process, Datatype& from, Datatype& to);

// For the calls that free an object, while it still has its handle. Newest first. If a delete function fails, its
// attribute and the older ones stay.
void delete_attributes(Process& process, Comm& owner);
void delete_attributes(Process& process, Window& owner);
// Does nothing while the program has further references to free, as it has after MPI_Type_get_contents.
void delete_attributes(Process& process, Datatype& owner);

}  // namespace weft
