// Runs one test on several devices, with a thread for each rank.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <thread>

#include "devices/shm/shm.hpp"
#include "devices/sim/sim.hpp"
#include "devices/tcp/tcp.hpp"
#include "platform/text.hpp"
#include "sim/simulation.hpp"
#include "tests/devices/test_rank.hpp"
#include "tests/devices/thread_job.hpp"

namespace weft {

struct DeviceUnderTest {
  const char* name;
  DeviceKind kind;
  std::unique_ptr<Device> (*open)(Bootstrap&);
  const char* network = nullptr;
};

inline void PrintTo(const DeviceUnderTest& device, std::ostream* out) {
  std::string label = device.network != nullptr ? text(device.name, '_', device.network) : device.name;
  std::ranges::replace(label, '-', '_');
  *out << label;
}

inline constexpr DeviceUnderTest shm_device{"shm", DeviceKind::shm, open_shm_device};
inline constexpr DeviceUnderTest tcp_device{"tcp", DeviceKind::tcp, open_tcp_device};
inline constexpr DeviceUnderTest atm_device{"sim", DeviceKind::sim, open_sim_device, "atm"};
inline constexpr DeviceUnderTest cs2_device{"sim", DeviceKind::sim, open_sim_device, "cs2"};
inline constexpr DeviceUnderTest infiniband_device{"sim", DeviceKind::sim, open_sim_device, "ib-edr"};

class AnyDevice : public testing::TestWithParam<DeviceUnderTest> {
 protected:
  // Each rank runs `program`, closes its device and destroys it, with no regard for how far the others are.
  static void run(int size, const std::function<void(TestRank&)>& program) {
    ThreadJob job(GetParam().kind, size);
    std::optional<sim::Simulation> simulation;
    if (GetParam().network != nullptr) simulation.emplace(GetParam().network, "off", size, 1, job.space());
    std::vector<std::thread> threads(size);
    for (int rank = 0; rank < size; ++rank) {
      threads[rank] = std::thread([&, rank] {
        TestRank self(job.bootstrap(rank), GetParam().open(job.bootstrap(rank)));
        program(self);
        self.flush();
        self.device().close();
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

  // `program` is also given the other rank.
  static void run_pair(const std::function<void(TestRank&, int)>& program) {
    run(2, [&](TestRank& self) { program(self, 1 - self.rank()); });
  }
};

}  // namespace weft
