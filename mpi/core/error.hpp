// An MPI error on its way to an error handler. Thrown inside the library and caught once, at the C boundary.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <exception>
#include <string>
#include <utility>

#include "mpi/core/object.hpp"
#include "platform/compiler.hpp"
#include "platform/text.hpp"

namespace weft {

class Comm;

class Error : public std::exception {
 public:
  Error(int its_class, std::string its_cause) : error_class(its_class), cause(std::move(its_cause)) {}
  const char* what() const noexcept override { return cause.c_str(); }

  int error_class;
  std::string cause;
  bool is_in_status = false;  // the handler gets it as it is, and the caller gets MPI_ERR_IN_STATUS
  Ref<Comm> comm;             // whose handler takes it, if not that of the call's own arguments
};

// The parts are taken by value so that a check which passes keeps its operands in registers.
template <class... Parts>
[[noreturn]] WEFT_COLD void fail(int error_class, Parts... parts) {  // NOLINT(performance-*)
  throw Error(error_class, text(parts...));
}

}  // namespace weft
