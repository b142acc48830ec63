// Published names, which the launcher keeps.
#pragma once

#include "mpi/core/info.hpp"
#include "mpi/core/process.hpp"

namespace weft {

void publish_name(Process& process, const char* service_name, const Info& info, const char* port_name);
void unpublish_name(Process& process, const char* service_name, const Info& info, const char* port_name);
void lookup_name(Process& process, const char* service_name, const Info& info, char* port_name);

}  // namespace weft
