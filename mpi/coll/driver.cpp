#include "mpi/coll/driver.hpp"

namespace weft {

void CollectiveRequest::restart() {
  task_ = begin(Round(exchange_, *comm));
  task_.start();
  finish_if_done();
}

void CollectiveRequest::cancel() {
  Error refusal(MPI_ERR_REQUEST, "a collective operation cannot be cancelled");
  refusal.comm = comm;
  throw Error(refusal);
}

void CollectiveRequest::run() {
  exchange_.resume();
  finish_if_done();
}

void CollectiveRequest::finish_if_done() {
  if (!task_.is_done()) return;
  try {
    task_.throw_if_failed();
  } catch (const Error& failure) {
    exchange_.note(failure);
  }
  task_ = {};
  error = exchange_.take_error();
  finish();
}

}  // namespace weft
