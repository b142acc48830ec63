// Finds the network on which MPI gives the figures that were measured.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/fit/tables.hpp"
#include "sim/model.hpp"

namespace weft::sim {

// What is left empty is chosen for the fit.
struct FitChoices {
  std::optional<bool> has_remote_dma{};
  std::optional<std::uint64_t> eager_limit{};
  std::optional<double> link_rate{};
  std::uint64_t frame_payload = 0;
  std::uint64_t frame_overhead = 0;
};

// Sets the path between nodes, the sizes of packets and eager messages, and the adapter's abilities. One series may be
// empty. Throws the cause if the figures say too little.
Network fit_network(const Series& latency, const Series& bandwidth, const FitChoices& choices);

// As shares of the measured figures.
struct Misfit {
  double mean = 0;
  double worst = 0;
  std::uint64_t worst_size = 0;
};

Misfit misfit_of(const Network& network, const Series& measured, double (*predict)(const Network&, std::uint64_t));

}  // namespace weft::sim
