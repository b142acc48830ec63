// Where the members of a group run. Every member gets the same answers.
#pragma once

#include "bootstrap/nodes.hpp"
#include "mpi/comm/group.hpp"
#include "mpi/core/process.hpp"
#include "platform/text.hpp"

namespace weft {

inline bool is_one_job(const Group& group) {
  for (int rank = 1; !group.is_strided() && rank < group.size(); ++rank) {
    if (group[rank].job != group[0].job) return false;
  }
  return true;
}

// For a group that this rank of `job` is in.
inline bool is_on_one_machine(const Group& group, const Job& job) {
  if (!is_one_job(group)) return false;
  for (int rank = 0; job.spans_nodes() && rank < group.size(); ++rank) {
    if (!is_here(job, group[rank].rank)) return false;
  }
  return true;
}

// Equal for the ranks of one node. Two machines may have the same name.
inline std::string node_identity(const Process& process) {
  const Job& job = process.bootstrap->job();
  return text(process.device->node_name(), '/', node_of(job, job.rank));
}

}  // namespace weft
