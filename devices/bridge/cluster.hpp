// The device of a job on several machines: shared memory within each, and TCP between them.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"

namespace weft {

std::unique_ptr<Device> open_cluster_device(Bootstrap& bootstrap);

}  // namespace weft
