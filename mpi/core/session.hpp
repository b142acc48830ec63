// A session: one user's own start and end of MPI, from which it derives groups and communicators.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <utility>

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
  // The members of each communicator made straight from its groups, freed or not, by context. They finalize together.
  using Connections = std::map<std::uint64_t, Ref<Comm>>;
  Connections connections;
};

}  // namespace weft
