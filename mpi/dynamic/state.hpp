// What a rank keeps about other jobs. All of it is empty until the program uses dynamic processes.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

namespace weft {

class Bridge;
namespace tcp {
class Port;
}

struct DynamicState {
  Bridge* bridge = nullptr;         // the Process's device, once it has met another job
  MPI_Comm parent = MPI_COMM_NULL;  // stale once the program has freed it
  bool has_met_strangers = false;   // processes that another launcher started
  std::vector<std::shared_ptr<tcp::Port>> ports;
};

}  // namespace weft
