// The device of a simulated job: a thin adapter from the ADI to the simulator.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"

namespace weft {

// The launcher has made a sim::Simulation in the job's node memory. Until it closes the device, a rank must wait for
// other ranks only through it: its clock stands still in any other wait, and may hold them back.
std::unique_ptr<Device> open_sim_device(Bootstrap& bootstrap);

}  // namespace weft
