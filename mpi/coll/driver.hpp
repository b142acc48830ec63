// The three ways to run a collective algorithm: to its end, in the background, and again and again.
#pragma once

#include <tuple>

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/round.hpp"

namespace weft {

template <class Operation, class... Arguments>
WEFT_INLINE void run_tagged_collective(Comm& comm, int tag, Operation operation, const Arguments&... arguments) {
  // Another thread may free their handles meanwhile.
  [[maybe_unused]] const std::tuple kept{keep(arguments)...};
  Exchange exchange(comm.process, tag, nullptr);
  const Task task = operation(Round(exchange, comm), arguments...);
  task.start();
  task.throw_if_failed();
  if (const std::unique_ptr<Error> error = exchange.take_error()) throw Error(*error);
}

template <class Operation, class... Arguments>
void run_collective(Comm& comm, Operation operation, const Arguments&... arguments) {
  run_tagged_collective(comm, comm.next_collective_tag(), operation, arguments...);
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
template <class Operation, class... Arguments>
class BoundCollective final : public CollectiveRequest {
 public:
  BoundCollective(Comm& its_comm, int tag, Operation operation, const Arguments&... arguments)
      : CollectiveRequest(its_comm, tag), operation_(operation), arguments_(arguments...), kept_(keep(arguments)...) {}

 private:
  Task begin(Round round) override {
    return std::apply([&](const Arguments&... arguments) { return operation_(round, arguments...); }, arguments_);
  }

  Operation operation_;
  std::tuple<Arguments...> arguments_;
  std::tuple<decltype(keep(std::declval<const Arguments&>()))...> kept_;
};

template <class Operation, class... Arguments>
Request* start_collective(Comm& comm, Operation operation, const Arguments&... arguments) {
  auto* request = new (comm.process.pool) BoundCollective(comm, comm.next_collective_tag(), operation, arguments...);
  request->restart();
  return request;
}

template <class Operation, class... Arguments>
Request* prepare_collective(Comm& comm, Operation operation, const Arguments&... arguments) {
  auto* request = new (comm.process.pool) BoundCollective(comm, comm.next_persistent_tag(), operation, arguments...);
  request->is_persistent = true;
  request->state = Request::State::inactive;
  return request;
}

}  // namespace weft
