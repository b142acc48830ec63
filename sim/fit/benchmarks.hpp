// What osu_latency and osu_bw would measure between two nodes on one switch. This follows the MPI layer's protocol
// without running it, so that a fit can try thousands of cases. tests/sim holds the two to each other.
#pragma once

#include <cstdint>

#include "sim/model.hpp"

namespace weft::sim {

// How many messages osu_bw sends before it waits for an answer.
inline constexpr int bandwidth_window = 64;

// In seconds.
double predict_latency(const Network& network, std::uint64_t bytes);
// In bytes a second.
double predict_bandwidth(const Network& network, std::uint64_t bytes);

}  // namespace weft::sim
