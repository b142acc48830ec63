// Cartesian topologies. Ranks are in row-major order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mpi/comm/topology.hpp"

namespace weft {

struct Dimension {
  int size;
  bool is_periodic;
  int stride = 1;  // between the ranks of neighbours along it
};

class Cartesian : public Topology {
 public:
  static constexpr int constant = MPI_CART;
  static constexpr const char* noun = "Cartesian";

  // Works out the strides, and the neighbours of `rank`.
  Cartesian(std::vector<Dimension> its_dimensions, int rank);

  std::vector<Dimension> dimensions;
  int nodes = 1;
};

Ref<Comm> cart_create(Comm& comm, const std::vector<Dimension>& dimensions, int may_reorder);
std::optional<int> cart_map(const Comm& comm, const std::vector<Dimension>& dimensions);

// Each array has an element for each dimension.
Ref<Comm> cart_sub(Comm& comm, std::span<const int> remains);
void cart_get(const Comm& comm, int room, std::span<int> sizes, std::span<int> periods, std::span<int> coordinates);
int cart_rank(const Comm& comm, std::span<const int> coordinates);
void cart_coords(const Comm& comm, int rank, int room, std::span<int> coordinates);

inline std::size_t cartdim_get(const Comm& comm) { return topology_of<Cartesian>(comm).dimensions.size(); }
void cart_shift(const Comm& comm, const Dimension& along, int displacement, int& source, int& destination);

}  // namespace weft
