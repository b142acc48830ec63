#include "mpi/coll/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace weft {
namespace {

using enum Algorithm;

constexpr double never = std::numeric_limits<double>::infinity();
constexpr double context_switch = 1.5e-6;
constexpr double flag_read = 10e-9;
constexpr double memory_bandwidth = 15e9;  // of a copy or a reduction
// Messages between distant ranks meet on the network's links, which those between neighbours do not.
constexpr double congestion = 1.15;
// About what a sender has queued on a link.
constexpr double queued_bytes = 32768;

// What a rank does, where a send and a receive at the same time count once.
struct Work {
  double messages = 0;
  double bytes = 0;
  double local_bytes = 0;   // copied or reduced
  bool is_one_way = false;  // it only sends, or only receives
};

struct Estimate {
  Algorithm algorithm = automatic;
  double seconds = never;
};

Estimate best(Collective collective, const Machine& machine, const Load& load);

class Model {
 public:
  Model(const Machine& machine, const Load& load)
      : machine_(machine),
        load_(load),
        n_(machine.ranks),
        m_(static_cast<double>(load.bytes)),
        depth_(std::bit_width(static_cast<unsigned>(machine.ranks - 1))),
        odd_(std::has_single_bit(static_cast<unsigned>(machine.ranks)) ? 0 : 1),
        others_((n_ - 1) / n_) {}

  double seconds(Collective collective, Algorithm algorithm) const {
    if (!load_.allows(algorithm) || (algorithm == node_aware && machine_.node_size == 1)) return never;
    switch (collective) {
      case Collective::barrier: return barrier(algorithm);
      case Collective::bcast: return bcast(algorithm);
      case Collective::gather: return gather(algorithm);
      case Collective::allgather: return allgather(algorithm);
      case Collective::alltoall: return alltoall(algorithm);
      case Collective::reduce: return reduce(algorithm);
      case Collective::allreduce: return allreduce(algorithm);
      case Collective::reduce_scatter: return reduce_scatter(algorithm);
      case Collective::scan: return scan(algorithm);
    }
    return never;
  }

 private:
  // On a crowded machine a rank that waits has to let all the others on its core run.
  double step() const {
    return machine_.far.latency * (1 - machine_.far.busy_share) + (machine_.crowding - 1) * context_switch;
  }
  bool is_long(const Work& work) const {
    return work.bytes > work.messages * static_cast<double>(machine_.far.eager_limit);
  }
  // Of the eager limit, or 0 for long messages, which are not copied.
  double eager_share(const Work& work) const {
    if (work.bytes == 0 || is_long(work)) return 0;
    return work.bytes / (work.messages * static_cast<double>(machine_.far.eager_limit));
  }
  // A long message is offered and accepted before it is sent. Measured latencies grow about as the root of the size.
  double waiting(double steps, const Work& work) const {
    const Route& far = machine_.far;
    if (!is_long(work)) return steps * (step() + far.latency_growth * std::sqrt(eager_share(work)));
    return steps * std::max(3 * (far.has_wire ? far.latency : step()), step() + far.latency_growth);
  }
  // `sharers` is how many ranks do such work through one adapter.
  double busy(const Work& work, double sharers) const {
    const Route& far = machine_.far;
    const double both_ends = far.latency * far.busy_share + far.busy_growth * eager_share(work);
    const double for_each = far.has_wire && work.is_one_way ? both_ends / 2 : both_ends;
    const double for_messages = work.messages * std::max(for_each, sharers * far.adapter_gap);
    const double for_bytes = work.bytes * sharers / far.bandwidth;
    return (far.has_wire ? std::max(for_messages, for_bytes) : for_messages + for_bytes) +
           work.local_bytes / memory_bandwidth;
  }
  double on_bus(const Work& mean) const { return machine_.far.is_bus ? n_ * mean.bytes / machine_.far.bandwidth : 0; }

  // The longest chain of work sets the pace, unless the cores or links that ranks share run out first.
  double time(double steps, const Work& chain, const Work& mean) const {
    return waiting(steps, chain) +
           std::max({busy(chain, 1), machine_.crowding * busy(mean, machine_.node_size), on_bus(mean)});
  }
  double among_all(double steps, const Work& each) const {
    return time(steps, each, {each.messages, each.bytes * congestion, each.local_bytes});
  }
  double around_ring(double bytes, double local_bytes) const {
    const Work each{n_ - 1, bytes, local_bytes};
    return waiting(n_ - 1, each) + std::max(machine_.crowding * busy(each, 1), on_bus(each)) + lockstep(each);
  }
  // Where each rank waits for a long message at every step, its go-ahead queues behind data that is on the wire.
  double lockstep(const Work& each) const {
    if (!machine_.far.has_wire || !is_long(each)) return 0;
    return std::min(each.bytes, each.messages * queued_bytes) / machine_.far.bandwidth;
  }
  double at_root(const Work& mean) const { return time(1, {n_ - 1, (n_ - 1) * m_, 0, true}, mean); }
  double in_hall(double steps, double local_bytes) const {
    return steps * step() + machine_.crowding * (steps * n_ * flag_read + local_bytes / memory_bandwidth);
  }

  double within_node(Collective collective, std::size_t bytes) const {
    return best(collective, machine_.node(), {bytes, load_.unfit}).seconds;
  }
  double between_nodes(Collective collective, std::size_t bytes) const {
    return best(collective, machine_.leaders(), {bytes, load_.unfit}).seconds;
  }

  double barrier(Algorithm algorithm) const {
    switch (algorithm) {
      case direct: return time(2, {2 * (n_ - 1), 0, 0, true}, {2 * others_});
      case bruck: return among_all(depth_, {depth_});
      case node_aware: return 2 * within_node(Collective::barrier, 0) + between_nodes(Collective::barrier, 0);
      case on_node: return in_hall(1, 0);
      default: return never;
    }
  }

  // One message, but the root waits for a receipt after each batch.
  double by_switches() const {
    const double batches = std::ceil(m_ / hardware_batch_bytes);
    return machine_.far.latency * (0.5 + batches) + m_ / machine_.far.bandwidth;
  }

  // Long messages to a rank's children share its wire, so even the first child waits for all of them.
  double tree_copies() const { return machine_.far.has_wire && is_long({1, m_}) ? depth_ * (depth_ + 1) / 2 : depth_; }

  double bcast(Algorithm algorithm) const {
    const Work once{others_, others_ * m_};
    const double scatter = time(depth_, {depth_, others_ * m_}, {others_, depth_ * m_ / n_ / 2});
    switch (algorithm) {
      case direct: return at_root(once);
      case binomial: return time(depth_, {depth_, tree_copies() * m_}, once);
      case bruck: return scatter + among_all(depth_, {depth_, others_ * m_});
      case ring: return scatter + around_ring(others_ * m_, 0);
      case node_aware:
        return between_nodes(Collective::bcast, load_.bytes) + within_node(Collective::bcast, load_.bytes);
      case on_node: return in_hall(1, others_ * m_);
      case hardware: return machine_.has_broadcast && machine_.node_size == 1 ? by_switches() : never;
      default: return never;
    }
  }

  double gather(Algorithm algorithm) const {
    switch (algorithm) {
      case direct: return at_root({others_, others_ * m_});
      case binomial: return time(depth_, {depth_, (n_ - 1) * m_, n_ * m_ / 2}, {others_, depth_ * m_ / 2});
      default: return never;
    }
  }

  double allgather(Algorithm algorithm) const {
    const double received = (n_ - 1) * m_;
    switch (algorithm) {
      case direct: return among_all(1, {n_ - 1, received});
      case bruck: return among_all(depth_, {depth_ + 1, received});
      case ring: return around_ring(received, 0);
      case node_aware:
        return within_node(Collective::gather, load_.bytes) +
               between_nodes(Collective::allgather, load_.bytes * machine_.node_size) +
               within_node(Collective::bcast, load_.bytes * machine_.ranks);
      case on_node: return in_hall(1, received);
      default: return never;
    }
  }

  double alltoall(Algorithm algorithm) const {
    const double received = (n_ - 1) * m_;
    switch (algorithm) {
      case direct: return among_all(1, {n_ - 1, received});
      case bruck: return among_all(depth_, {depth_, depth_ * n_ * m_ / 2, (depth_ + 2) * n_ * m_});
      case pairwise: return time(n_ - 1, {n_ - 1, received}, {n_ - 1, received}) + lockstep({n_ - 1, received});
      case on_node: return in_hall(1, received);
      default: return never;
    }
  }

  // Where the ranks are no power of two, some first pair up.
  double halving(double extra_steps) const {
    const double steps = 2 * (depth_ - odd_) + odd_ * extra_steps;
    const Work chain{steps, (2 * others_ + odd_ * extra_steps) * m_, (others_ + odd_) * m_};
    // The largest halves go to the nearest ranks, and so stay within a node.
    return time(steps, chain, {steps, 2 * others_ * m_ * congestion / machine_.node_size, others_ * m_});
  }

  double reduce(Algorithm algorithm) const {
    switch (algorithm) {
      case binomial: return time(depth_, {depth_, depth_ * m_, depth_ * m_}, {others_, others_ * m_, others_ * m_});
      case rabenseifner: return halving(1);
      case node_aware:
        return within_node(Collective::reduce, load_.bytes) + between_nodes(Collective::reduce, load_.bytes);
      case on_node: return in_hall(1, 2 * others_ * m_);
      default: return never;
    }
  }

  double allreduce(Algorithm algorithm) const {
    const double steps = depth_ + odd_;
    switch (algorithm) {
      case binomial: return reduce(binomial) + bcast(binomial);
      case doubling: return among_all(steps, {steps, steps * m_, depth_ * m_});
      case ring: return around_ring(others_ * m_, m_) + around_ring(others_ * m_, 0);
      case rabenseifner: return halving(2);
      case node_aware:
        return within_node(Collective::reduce, load_.bytes) + between_nodes(Collective::allreduce, load_.bytes) +
               within_node(Collective::bcast, load_.bytes);
      case on_node: return in_hall(1, 3 * others_ * m_);
      default: return never;
    }
  }

  double reduce_scatter(Algorithm algorithm) const {
    switch (algorithm) {
      case binomial: return reduce(binomial) + time(1, {n_ - 1, others_ * m_}, {others_, m_ / n_});
      case bruck: return among_all(depth_, {depth_ + 1, others_ * m_, 2 * m_});
      case ring: return around_ring(others_ * m_, m_);
      default: return never;
    }
  }

  double scan(Algorithm algorithm) const {
    switch (algorithm) {
      case doubling: return among_all(depth_, {depth_, depth_ * m_, depth_ * m_});
      case ring: return time(n_ - 1, {n_ - 1, (n_ - 1) * m_, (n_ - 1) * m_}, {1, m_, m_});
      default: return never;
    }
  }

  const Machine& machine_;
  const Load& load_;
  double n_;
  double m_;
  double depth_;   // of a binomial tree
  double odd_;     // 1 unless the ranks are a power of two
  double others_;  // the share of the ranks that one rank is not
};

Estimate best(Collective collective, const Machine& machine, const Load& load) {
  const Model model(machine, load);
  Estimate least;
  for (const Algorithm algorithm :
       {on_node, direct, binomial, doubling, bruck, ring, pairwise, rabenseifner, node_aware, hardware}) {
    const double seconds = model.seconds(collective, algorithm);
    if (seconds < least.seconds) least = {algorithm, seconds};
  }
  return least;
}

}  // namespace

Algorithm cheapest(Collective collective, const Machine& machine, const Load& load, Algorithm forced) {
  if (Model(machine, load).seconds(collective, forced) != never) return forced;
  return best(collective, machine, load).algorithm;
}

}  // namespace weft
