// An operation that ends some time after its call returns.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "mpi/core/error.hpp"
#include "mpi/core/object.hpp"
#include "mpi/core/pool.hpp"

namespace weft {

// What a status says. As it starts, it is the standard's empty status.
struct Outcome {
  int source = MPI_ANY_SOURCE;
  int tag = MPI_ANY_TAG;
  std::size_t bytes = 0;
  bool was_cancelled = false;
};

class Request;

class Observer {
 public:
  // Called in the middle of progress, so it may end `request` but not wait for anything.
  virtual void on_finished(Request& request) = 0;

 protected:
  ~Observer() = default;
};

class Request : public Pooled {
 public:
  enum class State : std::uint8_t { inactive, pending, finished };

  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  virtual ~Request() = default;

  bool is_pending() const { return state == State::pending; }

  // Begins a persistent request anew.
  virtual void restart() {}
  // Ends the operation early if that can still be done.
  virtual void cancel() {}
  // Whether MPI_Finalize must see it through even though the program has freed it.
  virtual bool is_owed_to_others() const { return true; }

  // Fills in the status of a request that has_callbacks, or adds to that of a persistent one.
  virtual void query(MPI_Status* /*status*/) {}
  // Tells a request that has_callbacks that the program is done with it.
  virtual void dispose() {}

  // The request may be gone when this returns.
  void finish() {
    state = State::finished;
    if (observer != nullptr) observer->on_finished(*this);
  }

  // Both throw for the error handler of the request's communicator.
  void throw_if_failed() const {
    if (error) [[unlikely]] {
      refuse(error->error_class, error->cause);
    }
  }
  [[noreturn]] void refuse(int error_class, const std::string& cause) const {
    Error refusal(error_class, cause);
    refusal.comm = comm;
    throw Error(refusal);
  }

  State state = State::pending;
  bool is_persistent = false;
  bool has_callbacks = false;
  Observer* observer = nullptr;
  Outcome outcome;
  std::unique_ptr<Error> error;
  Ref<Comm> comm;  // set when the program holds the request
};

struct FinishedRequest final : Request {
  FinishedRequest() { state = State::finished; }
};

// Sees requests to their end after the program has freed them.
class Orphans final : public Observer {
 public:
  void adopt(Request& request) {
    request.observer = this;
    if (request.is_owed_to_others()) ++owed_;
  }
  bool are_done() const { return owed_ == 0; }
  // Counts a send that ends itself.
  void add_owed(int change) { owed_ += change; }

 private:
  void on_finished(Request& request) override {
    if (request.is_owed_to_others()) --owed_;
    delete &request;
  }

  std::size_t owed_ = 0;
};

}  // namespace weft
