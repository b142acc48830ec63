// The device for ranks on one machine, over memory that they share.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"

namespace weft {

// Its links are of the class shm::PairLink.
std::unique_ptr<Device> open_shm_device(Bootstrap& bootstrap);

}  // namespace weft
