#include "sim/fabric.hpp"

#include "sim/fabrics/graph.hpp"
#include "sim/fabrics/switched.hpp"

namespace weft::sim {
namespace {

// One packet at a time, whoever sends it.
class Bus final : public Fabric {
 public:
  explicit Bus(const Model& model) : bandwidth_(model.network.between_nodes.bandwidth) {}

  std::size_t links() const override { return 1; }
  std::string name_of(std::size_t /*link*/) const override { return "the bus"; }
  Hop hop(std::uint32_t /*from*/, std::uint32_t /*to*/, std::uint32_t& /*place*/) const override {
    return {.bandwidth = bandwidth_, .last = true};
  }

 private:
  double bandwidth_;
};

}  // namespace

std::unique_ptr<Fabric> make_fabric(const Model& model, SharedArrays& arrays) {
  const Topology topology = model.network.topology.for_nodes(model.nodes());
  switch (topology.shape) {
    case Topology::Shape::bus: return std::make_unique<Bus>(model);
    case Topology::Shape::torus: return make_torus(model, topology);
    case Topology::Shape::dragonfly: return make_dragonfly(model, topology);
    case Topology::Shape::graph: return make_graph(model, arrays);
    default: return make_fat_tree(model, topology);
  }
}

}  // namespace weft::sim
