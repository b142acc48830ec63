#include "devices/open.hpp"

#include "devices/bridge/cluster.hpp"
#include "devices/shm/shm.hpp"
#include "devices/sim/sim.hpp"
#include "devices/tcp/tcp.hpp"

namespace weft {

std::unique_ptr<Device> open_device(Bootstrap& bootstrap) {
  switch (bootstrap.job().device) {
    case DeviceKind::tcp: return open_tcp_device(bootstrap);
    case DeviceKind::sim: return open_sim_device(bootstrap);
    default: return bootstrap.job().spans_nodes() ? open_cluster_device(bootstrap) : open_shm_device(bootstrap);
  }
}

}  // namespace weft
