#include "mpi/comm/cartesian.hpp"

#include <cstdint>
#include <ranges>
#include <utility>

namespace weft {
namespace {

int coordinate_of(int rank, const Dimension& along) { return rank / along.stride % along.size; }

// Nothing for a place beyond the ends of a dimension that does not wrap.
std::optional<int> wrapped(std::int64_t coordinate, const Dimension& along) {
  if (!along.is_periodic && (coordinate < 0 || coordinate >= along.size)) return std::nullopt;
  return static_cast<int>((coordinate % along.size + along.size) % along.size);
}

int shifted(int rank, const Dimension& along, std::int64_t displacement) {
  const int from = coordinate_of(rank, along);
  const std::optional<int> to = wrapped(from + displacement, along);
  return to ? rank + (*to - from) * along.stride : MPI_PROC_NULL;
}

// The distance from a subgrid's first rank to its rank `index`, in the grid that `kept` was taken from.
int offset_in_grid(int index, const Cartesian& subgrid, std::span<const Dimension> kept) {
  int offset = 0;
  for (std::size_t axis = 0; axis < kept.size(); ++axis) {
    offset += coordinate_of(index, subgrid.dimensions[axis]) * kept[axis].stride;
  }
  return offset;
}

}  // namespace

Cartesian::Cartesian(std::vector<Dimension> its_dimensions, int rank)
    : Topology(constant), dimensions(std::move(its_dimensions)) {
  for (Dimension& dimension : std::views::reverse(dimensions)) {
    dimension.stride = std::exchange(nodes, nodes * dimension.size);
  }
  for (const Dimension& dimension : dimensions) {
    sources.push_back(shifted(rank, dimension, -1));
    sources.push_back(shifted(rank, dimension, 1));
  }
  destinations = sources;
}

Ref<Comm> cart_create(Comm& comm, const std::vector<Dimension>& dimensions, int /*may_reorder*/) {
  const auto grid = make_ref<Cartesian>(dimensions, comm.rank);
  return with_topology(comm, grid->nodes, grid.get());
}

std::optional<int> cart_map(const Comm& comm, const std::vector<Dimension>& dimensions) {
  return rank_among(comm, Cartesian(dimensions, comm.rank).nodes);
}

// Every member can work out its own subgrid, so nothing is sent.
Ref<Comm> cart_sub(Comm& comm, std::span<const int> remains) {
  std::vector<Dimension> kept;
  int first = comm.rank;
  int own_rank = 0;
  for (std::size_t axis = 0; axis < remains.size(); ++axis) {
    if (remains[axis] == 0) continue;
    const Dimension& dimension = kept.emplace_back(topology_of<Cartesian>(comm).dimensions[axis]);
    first -= coordinate_of(comm.rank, dimension) * dimension.stride;
    own_rank = own_rank * dimension.size + coordinate_of(comm.rank, dimension);
  }
  const auto subgrid = make_ref<Cartesian>(kept, own_rank);
  GroupBuilder members(*comm.group);
  for (int rank = 0; rank < subgrid->nodes; ++rank) {
    members.add((*comm.group)[first + offset_in_grid(rank, *subgrid, kept)]);
  }
  const Context context = comm.next_child_context().derive(first);
  Ref<Comm> made = make_ref<Comm>(comm.process, members.finish(), own_rank, context, comm.errhandler);
  made->topology = subgrid.get();
  return made;
}

void cart_get(const Comm& comm, int room, std::span<int> sizes, std::span<int> periods, std::span<int> coordinates) {
  for (std::size_t axis = 0; const Dimension& dimension : topology_of<Cartesian>(comm).dimensions) {
    sizes[axis] = dimension.size;
    periods[axis++] = dimension.is_periodic ? 1 : 0;
  }
  cart_coords(comm, comm.rank, room, coordinates);
}

int cart_rank(const Comm& comm, std::span<const int> coordinates) {
  int rank = 0;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    const Dimension& dimension = topology_of<Cartesian>(comm).dimensions[axis];
    const std::optional<int> coordinate = wrapped(coordinates[axis], dimension);
    if (!coordinate) {
      fail(MPI_ERR_ARG, "coords[", axis, "] is ", coordinates[axis],
           ", but that dimension is not periodic and has coordinates 0 to ", dimension.size - 1);
    }
    rank += *coordinate * dimension.stride;
  }
  return rank;
}

void cart_coords(const Comm& comm, int rank, int /*room*/, std::span<int> coordinates) {
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    coordinates[axis] = coordinate_of(rank, topology_of<Cartesian>(comm).dimensions[axis]);
  }
}

void cart_shift(const Comm& comm, const Dimension& along, int displacement, int& source, int& destination) {
  source = shifted(comm.rank, along, -std::int64_t{displacement});
  destination = shifted(comm.rank, along, displacement);
}

}  // namespace weft
