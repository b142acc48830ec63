// The three ways to run a collective algorithm: to its end, in the background, and again and again.
#pragma once

#include <tuple>

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/round.hpp"

namespace weft {

template <class Algorithm, class... Arguments>
void run_collective(Comm& comm, Algorithm algorithm, const Arguments&... arguments) {
  Exchange exchange(comm.process, comm.next_collective_tag(), nullptr);
  const Task task = algorithm(Round(exchange, comm), arguments...);
  task.start();
  task.throw_if_failed();
  if (const std::unique_ptr<Error> error = exchange.take_error()) throw Error(*error);
}

class CollectiveRequest : public Request, private Deferred {
 public:
  CollectiveRequest(Comm& its_comm, int tag) : exchange_(its_comm.process, tag, this) { comm = &its_comm; }

  void restart() override;
  void cancel() override;

 protected:
  virtual Task begin(Round round) = 0;

 private:
  void run() override;
  void finish_if_done();

  Exchange exchange_;
  Task task_;
};

// Keeps the arguments, and the datatypes and operations in them, which the program may free meanwhile.
template <class Algorithm, class... Arguments>
class BoundCollective final : public CollectiveRequest {
 public:
  BoundCollective(Comm& its_comm, int tag, Algorithm algorithm, const Arguments&... arguments)
      : CollectiveRequest(its_comm, tag), algorithm_(algorithm), arguments_(arguments...), kept_(keep(arguments)...) {}

 private:
  Task begin(Round round) override {
    return std::apply([&](const Arguments&... arguments) { return algorithm_(round, arguments...); }, arguments_);
  }

  Algorithm algorithm_;
  std::tuple<Arguments...> arguments_;
  std::tuple<decltype(keep(std::declval<const Arguments&>()))...> kept_;
};

template <class Algorithm, class... Arguments>
Request* start_collective(Comm& comm, Algorithm algorithm, const Arguments&... arguments) {
  auto* request = new (comm.process.pool) BoundCollective(comm, comm.next_collective_tag(), algorithm, arguments...);
  request->restart();
  return request;
}

template <class Algorithm, class... Arguments>
Request* prepare_collective(Comm& comm, Algorithm algorithm, const Arguments&... arguments) {
  auto* request = new (comm.process.pool) BoundCollective(comm, comm.next_persistent_tag(), algorithm, arguments...);
  request->is_persistent = true;
  request->state = Request::State::inactive;
  return request;
}

}  // namespace weft
