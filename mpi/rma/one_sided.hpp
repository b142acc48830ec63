// All of a rank's one-sided state that belongs to no single window. A rank that has no use for it has none.
#pragma once

#include <memory>

#include "mpi/core/process.hpp"
#include "mpi/rma/heap.hpp"
#include "mpi/rma/helper.hpp"
#include "mpi/rma/recent_targets.hpp"
#include "mpi/rma/server.hpp"

namespace weft {

class OneSided : public Object {
 public:
  explicit OneSided(Process& process) : heap(*process.bootstrap), server(process), helper(process, server) {}

  rma::RecentTargets recent_targets;
  rma::Numbers numbers;
  rma::Heap heap;
  rma::Server server;
  rma::Helper helper;
};

inline OneSided& one_sided(Process& process) {
  if (!process.one_sided) process.one_sided = make_ref<OneSided>(process);
  return *process.one_sided;
}

}  // namespace weft
