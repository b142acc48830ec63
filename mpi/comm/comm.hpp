// A communicator: a group, this process's place in it, and a context of its own.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "mpi/comm/context.hpp"
#include "mpi/comm/group.hpp"
#include "mpi/core/attributes.hpp"
#include "mpi/core/errhandler.hpp"
#include "mpi/core/object.hpp"

namespace weft {

class Planner;
struct PartitionedCounts;
struct Peer;
class SendBuffer;
struct Process;
class Topology;

class Comm : public Object {
 public:
  Comm(Process& its_process, const Ref<Group>& its_group, int own_rank, Context its_context, Ref<Errhandler> handler)
      : process(its_process),
        group(its_group),
        peers(its_group),
        rank(own_rank),
        context(its_context),
        errhandler(std::move(handler)) {}

  // An intercommunicator, from this side's intracommunicator and the other side's group.
  Comm(const Ref<Comm>& its_local, Ref<Group> remote, Context its_context, Ref<Errhandler> handler)
      : process(its_local->process),
        group(its_local->group),
        peers(std::move(remote)),
        local(its_local),
        rank(its_local->rank),
        context(its_context),
        errhandler(std::move(handler)) {}

  bool is_inter() const { return static_cast<bool>(local); }
  int size() const { return group->size(); }
  // For error messages.
  const char* label() const { return name.empty() ? "the communicator" : name.c_str(); }

  // The context of the next communicator that all members make from this one.
  Context next_child_context() {
    has_offspring = true;
    return context.derive(++children_);
  }

  // All members start their collectives in one order, so the count so far tells each one's messages from the others'.
  // Persistent collectives keep their tag for good, and so have a range of their own.
  int next_collective_tag() { return static_cast<int>(collectives_++ % tag_range); }
  std::uint32_t collectives_started() const { return collectives_; }
  int next_persistent_tag() { return static_cast<int>(tag_range + persistent_collectives_++ % tag_range); }

  Process& process;
  const Ref<Group> group;
  const Ref<Group> peers;  // whom destination and source ranks name
  const Ref<Comm> local;   // of an intercommunicator: this side alone, with a context that nothing else uses
  const int rank;
  const Context context;
  Ref<Planner> planner;  // made by the first collective that has algorithms to choose from
  Ref<Errhandler> errhandler;
  std::string name;
  Ref<Topology> topology;
  std::uint8_t assertions = 0;  // the mpi_assert_ hints that are true, a bit for each
  bool has_offspring = false;   // whether a communicator was ever made from it here
  Attributes attributes;

  Ref<SendBuffer> send_buffer;  // made on first use, as is the next
  Ref<PartitionedCounts> partitioned_counts;

  // Shortens the chain of loads from a rank to its link.
  struct RecentPeer {
    int rank = -1;
    Peer* peer = nullptr;
  };
  mutable std::array<RecentPeer, 4> recent_peers;

 private:
  static constexpr std::uint32_t tag_range = 1U << 30;

  std::uint64_t children_ = 0;
  std::uint32_t collectives_ = 0;
  std::uint32_t persistent_collectives_ = 0;
};

inline int comm_rank(const Comm& comm) { return comm.rank; }
inline int comm_size(const Comm& comm) { return comm.size(); }
inline Ref<Group> comm_group(const Comm& comm) { return comm.group; }

}  // namespace weft
