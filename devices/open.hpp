// Opens the device that a job was started with.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"

namespace weft {

std::unique_ptr<Device> open_device(Bootstrap& bootstrap);

}  // namespace weft
