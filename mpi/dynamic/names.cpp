#include "mpi/dynamic/names.hpp"

#include <cstring>

#include "mpi/dynamic/aside.hpp"

namespace weft {

void publish_name(Process& process, const char* service_name, const Info& /*info*/, const char* port_name) {
  if (const std::size_t length = std::strlen(port_name); length >= MPI_MAX_PORT_NAME) {
    fail(MPI_ERR_PORT, "port_name has ", length, " characters, but it may have at most ", MPI_MAX_PORT_NAME - 1);
  }
  failing_as(MPI_ERR_SERVICE, [&] { process.bootstrap->services().publish(service_name, port_name); });
}

void unpublish_name(Process& process, const char* service_name, const Info& /*info*/, const char* port_name) {
  failing_as(MPI_ERR_SERVICE, [&] { process.bootstrap->services().unpublish(service_name, port_name); });
}

void lookup_name(Process& process, const char* service_name, const Info& /*info*/, char* port_name) {
  write_c_string(port_name, MPI_MAX_PORT_NAME,
                 failing_as(MPI_ERR_NAME, [&] { return process.bootstrap->services().look_up(service_name); }));
}

}  // namespace weft
