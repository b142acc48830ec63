// The names that a program gives its objects, for any class with a `name` member.
#pragma once

#include <mpi.h>

#include <string_view>

#include "mpi/core/c_string.hpp"

namespace weft {

// The standard has a long name cut short, and spaces at its end ignored.
template <class Named>
void set_name(Named& object, std::string_view name) {
  name = name.substr(0, MPI_MAX_OBJECT_NAME - 1);
  object.name = name.substr(0, name.find_last_not_of(' ') + 1);
}

template <class Named>
int get_name(const Named& object, char* name) {
  return write_c_string(name, MPI_MAX_OBJECT_NAME, object.name);
}

}  // namespace weft
