// A session: one user's own start and end of MPI, from which it derives groups and communicators.
#pragma once

#include <mpi.h>

#include <utility>
#include <vector>

#include "mpi/core/errhandler.hpp"
#include "mpi/core/object.hpp"

namespace weft {

class SendBuffer;

class Session : public Object {
 public:
  Session(Process& its_process, int its_thread_level, Ref<Errhandler> handler)
      : process(its_process), thread_level(its_thread_level), errhandler(std::move(handler)) {}

  Process& process;
  const int thread_level;
  Ref<Errhandler> errhandler;
  Ref<SendBuffer> send_buffer;  // made on first use
  // One for the members of each communicator made straight from its groups, freed or not. They finalize together.
  std::vector<Ref<Comm>> connections;
};

}  // namespace weft
