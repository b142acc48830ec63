// The library raises no events, as the standard allows: each would put a test on the way of every message. So there is
// no source of them either, and no index, name or handle is valid.
#pragma once

#include "mpi/tool/tools.hpp"

namespace weft {

inline int count_events_or_sources(const Tools& /*tools*/) { return 0; }

template <int ErrorClass, class... Arguments>
void refuse_event_call(const Tools& /*tools*/, const Arguments&... /*arguments*/) {
  fail(ErrorClass);
}

}  // namespace weft
