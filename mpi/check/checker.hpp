// All that a rank keeps under --check. docs/check.md says what is found, and how.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <unordered_map>

#include "mpi/check/claims.hpp"
#include "mpi/check/messages.hpp"
#include "mpi/check/reporter.hpp"
#include "mpi/check/requests.hpp"

namespace weft {

namespace check {

class WindowLog;

struct MadeHandle {
  Call maker;
  std::function<bool()> is_alive;
};

}  // namespace check

class Checker : public Object {
 public:
  Checker(Process& process, bool with_all) : lists_all(with_all), reporter(process) {}

  const bool lists_all;
  check::Reporter reporter;
  check::Claims claims{reporter};
  check::Messages messages{claims};
  check::Requests requests;
  std::unordered_map<const Window*, Ref<check::WindowLog>> windows;
  std::map<std::uint64_t, check::MadeHandle> handles;  // by kind and index, so a later one replaces a freed one
  bool has_listed_leftovers = false;                   // since MPI last started
};

// Null unless WEFT_CHECK asks for one.
Ref<Checker> make_checker(Process& process);

}  // namespace weft
