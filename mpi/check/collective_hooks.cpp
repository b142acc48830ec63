// The hooks of collectives. Each says who gives what to whom, as the standard defines the operation.
#include <utility>

#include "mpi/check/agreement.hpp"
#include "mpi/check/hooks.hpp"
#include "mpi/comm/topology.hpp"

namespace weft::check {
namespace {

class Description {
 public:
  Description(Inspection& inspection, Comm& comm, std::optional<int> root = {})
      : stance{inspection.checker.reporter.side(inspection.call), root}, inspection_(inspection), comm_(comm) {}

  bool is_root() const { return stance.root == (comm_.is_inter() ? MPI_ROOT : comm_.rank); }
  // On an intercommunicator, the root's group has none.
  bool has_part() const { return stance.root >= 0; }

  Flow with_all(const Buffer& data) const { return {0, comm_.peers->size(), data}; }

  std::vector<Flow> with_all(const Blocks& blocks) const {
    if (blocks.is_regular()) return {with_all(blocks[0])};
    std::vector<Flow> flows;
    flows.reserve(comm_.peers->size());
    for (int rank = 0; rank < comm_.peers->size(); ++rank) flows.push_back({rank, 1, blocks[rank]});
    return flows;
  }

  void uses(const Blocks& blocks, void (Inspection::*use)(const Buffer&)) const {
    if (blocks.is_regular()) return (inspection_.*use)(blocks.range(0, comm_.peers->size()));
    for (int rank = 0; rank < comm_.peers->size(); ++rank) (inspection_.*use)(blocks[rank]);
  }

  // The root's own block does not move in a call that is in place.
  void uses_at_root(const Blocks& blocks, const Buffer& own, void (Inspection::*use)(const Buffer&)) const {
    if (comm_.is_inter() || !own.is_in_place()) return uses(blocks, use);
    for (int rank = 0; rank < comm_.size(); ++rank) {
      if (rank != comm_.rank) (inspection_.*use)(blocks[rank]);
    }
  }

  void uses(const Reduction& reduction) {
    if (const Op* const op = reduction.reducer.op()) {
      stance.operation = op->what == Operator::user ? "a user-defined operation" : op->name;
    }
    if (reduction.input.base() == reduction.output.base() && reduction.input.type() == reduction.output.type()) {
      return inspection_.writes(reduction.input);
    }
    inspection_.reads(reduction.input);
    inspection_.writes(reduction.output);
  }

  void agree() {
    inspection_.form == Form::blocking ? check::agree(comm_, stance) : agree_in_background(comm_, std::move(stance));
  }

  Stance stance;

 private:
  Inspection& inspection_;
  Comm& comm_;
};

template <class Outgoing>
void swap_with_neighbors(Inspection& inspection, Outgoing block_for, const Blocks& in, Comm& comm) {
  Description call(inspection, comm);
  const Topology& topology = *comm.topology;
  for (int turn = 0; turn < std::ssize(topology.destinations); ++turn) {
    const int neighbor = topology.neighbor_served(turn);
    if (topology.destinations[neighbor] == MPI_PROC_NULL) continue;
    call.stance.out.push_back({topology.destinations[neighbor], 1, block_for(neighbor)});
    inspection.reads(block_for(neighbor));
  }
  for (int neighbor = 0; neighbor < std::ssize(topology.sources); ++neighbor) {
    if (topology.sources[neighbor] == MPI_PROC_NULL) continue;
    call.stance.in.push_back({topology.sources[neighbor], 1, in[neighbor]});
    inspection.writes(in[neighbor]);
  }
  inspection.plan.may_write_twice = true;
  call.agree();
}

}  // namespace

void meets(Inspection& inspection, Comm& comm) { Description(inspection, comm).agree(); }

void meets(Inspection& inspection, int root, Comm& comm) { Description(inspection, comm, root).agree(); }

void broadcasts(Inspection& inspection, const Buffer& data, int root, Comm& comm) {
  Description call(inspection, comm, root);
  if (call.is_root()) call.stance.out = {call.with_all(data)};
  if (call.has_part()) call.stance.in = {{root, 1, data}};
  call.is_root() ? inspection.reads(data) : inspection.writes(data);
  call.agree();
}

void gathers(Inspection& inspection, const Buffer& own, const Blocks& all, int root, Comm& comm) {
  Description call(inspection, comm, root);
  if (call.has_part()) call.stance.out = {{root, 1, own.is_in_place() ? all[root] : own}};
  if (call.is_root()) {
    call.stance.in = call.with_all(all);
    call.uses_at_root(all, own, &Inspection::writes);
  }
  inspection.reads(own);
  call.agree();
}

void gathers(Inspection& inspection, const Buffer& own, const Blocks& all, Comm& comm) {
  Description call(inspection, comm);
  call.stance.out = {call.with_all(own.is_in_place() ? all[comm.rank] : own)};
  call.stance.in = call.with_all(all);
  inspection.reads(own);
  call.uses(all, &Inspection::writes);
  call.agree();
}

void scatters(Inspection& inspection, const Blocks& all, const Buffer& own, int root, Comm& comm) {
  Description call(inspection, comm, root);
  if (call.is_root()) {
    call.stance.out = call.with_all(all);
    call.uses_at_root(all, own, &Inspection::reads);
  }
  if (call.has_part()) call.stance.in = {{root, 1, own.is_in_place() ? all[root] : own}};
  inspection.writes(own);
  call.agree();
}

void swaps(Inspection& inspection, const Blocks& out, const Blocks& in, Comm& comm) {
  Description call(inspection, comm);
  call.stance.out = call.with_all(out.is_in_place() ? in : out);
  call.stance.in = call.with_all(in);
  if (!out.is_in_place()) call.uses(out, &Inspection::reads);
  call.uses(in, &Inspection::writes);
  // The standard forbids overlapping blocks in a gather, but defines this as one receive after another.
  inspection.plan.may_write_twice = true;
  call.agree();
}

void reduces(Inspection& inspection, const Reduction& reduction, int root, Comm& comm) {
  Description call(inspection, comm, root);
  if (call.has_part()) call.stance.out = {{root, 1, reduction.input}};
  if (call.is_root()) call.stance.in = {call.with_all(reduction.output)};
  call.uses(reduction);
  call.agree();
}

// All inputs must be alike, so each is compared with that of rank 0.
void reduces(Inspection& inspection, const Reduction& reduction, Comm& comm) {
  Description call(inspection, comm);
  call.stance.out = {{0, 1, reduction.input}};
  if (comm.rank == 0) call.stance.in = {call.with_all(reduction.input)};
  call.uses(reduction);
  call.agree();
}

void reduces(Inspection& inspection, const ScatteredReduction& reduction, Comm& comm) {
  // Each group of an intercommunicator shares the result out in its own way.
  if (!reduction.counts || comm.is_inter()) return reduces(inspection, static_cast<const Reduction&>(reduction), comm);
  Description call(inspection, comm);
  for (int rank = 0; rank < comm.size(); ++rank) {
    call.stance.out.push_back({rank, 1, reduction.input.items(0, reduction.counts[rank])});
  }
  call.stance.in = {call.with_all(reduction.output)};
  call.uses(reduction);
  call.agree();
}

void swaps_with_neighbors(Inspection& inspection, const Buffer& own, const Blocks& in, Comm& comm) {
  swap_with_neighbors(inspection, [&](int /*neighbor*/) { return own; }, in, comm);
}

void swaps_with_neighbors(Inspection& inspection, const Blocks& out, const Blocks& in, Comm& comm) {
  swap_with_neighbors(inspection, [&](int neighbor) { return out[neighbor]; }, in, comm);
}

}  // namespace weft::check
