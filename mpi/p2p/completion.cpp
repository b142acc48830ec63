#include "mpi/p2p/completion.hpp"

#include <algorithm>
#include <memory>

#include "mpi/p2p/generalized.hpp"
#include "mpi/p2p/status.hpp"

namespace weft {
namespace {

using State = Request::State;

// A null handle counts as inactive.
WEFT_INLINE State state_of(const Process& process, MPI_Request handle) {
  const Request* request = process.requests.find(handle);
  return request != nullptr ? request->state : State::inactive;
}

WEFT_INLINE void discard(Process& process, MPI_Request& handle, Request& request) {
  if (&request != &process.finished_send) {
    process.requests.remove(handle);
    delete &request;
  }
  handle = MPI_REQUEST_NULL;
}

void write_empty_status(MPI_Status* status) {
  write_status(status, {});
  if (status != MPI_STATUS_IGNORE) status->MPI_ERROR = MPI_SUCCESS;
}

// Hands over the result of a request that is not pending, and returns its error if it has one.
WEFT_INLINE std::unique_ptr<Error> conclude(Process& process, MPI_Request& handle, Request* request,
                                            MPI_Status* status) {
  if (request == nullptr || request->state == State::inactive) [[unlikely]] {
    write_empty_status(status);
    return nullptr;
  }
  if (request->has_callbacks) [[unlikely]] {
    request->query(status);
    request->dispose();
  } else {
    write_status(status, request->outcome);
  }
  std::unique_ptr<Error> error = std::move(request->error);
  if (error) error->comm = request->comm;
  if (request->is_persistent) {
    if (!error) request->query(status);
    request->state = State::inactive;
  } else {
    discard(process, handle, *request);
  }
  return error;
}

WEFT_INLINE void conclude_one(Process& process, MPI_Request& handle, MPI_Status* status) {
  if (const std::unique_ptr<Error> error = conclude(process, handle, process.requests.find(handle), status))
    throw Error(*error);
}

// Concludes requests into consecutive statuses. Their MPI_ERROR fields are written only if some request failed.
class Conclusions {
 public:
  Conclusions(Process& process, MPI_Status* statuses) : process_(process), statuses_(statuses) {}

  void add(MPI_Request& handle) { add(handle, process_.requests.find(handle)); }
  WEFT_INLINE void add(MPI_Request& handle, Request* request) {
    std::unique_ptr<Error> error =
        conclude(process_, handle, request, statuses_ != nullptr ? statuses_ + count_ : nullptr);
    if (error || first_error_) [[unlikely]] {
      note(std::move(error));
    }
    ++count_;
  }

  int count() const { return count_; }

  void throw_if_any_failed() const {
    if (!first_error_) return;
    first_error_->is_in_status = true;
    throw Error(*first_error_);
  }

 private:
  WEFT_COLD void note(std::unique_ptr<Error> error) {
    if (statuses_ != MPI_STATUSES_IGNORE) {
      for (int earlier = 0; !first_error_ && earlier < count_; ++earlier) statuses_[earlier].MPI_ERROR = MPI_SUCCESS;
      statuses_[count_].MPI_ERROR = error ? process_.error_codes.record(error->error_class, error->cause) : MPI_SUCCESS;
    }
    if (!first_error_) first_error_ = std::move(error);
  }

  Process& process_;
  MPI_Status* statuses_;
  int count_ = 0;
  std::unique_ptr<Error> first_error_;
};

// Whether a call that waits for any one of the requests can return. `index` is the first that is finished, or
// MPI_UNDEFINED.
bool find_finished(const Process& process, std::span<const MPI_Request> handles, int& index) {
  bool any_is_pending = false;
  for (index = 0; index < std::ssize(handles); ++index) {
    const State state = state_of(process, handles[index]);
    if (state == State::finished) return true;
    any_is_pending = any_is_pending || state == State::pending;
  }
  index = MPI_UNDEFINED;
  return !any_is_pending;
}

void conclude_any(Process& process, std::span<MPI_Request> handles, int index, MPI_Status* status) {
  if (index == MPI_UNDEFINED) return write_empty_status(status);
  conclude_one(process, handles[index], status);
}

void conclude_some(Process& process, std::span<MPI_Request> handles, int first, int& count, int* indices,
                   MPI_Status* statuses) {
  count = MPI_UNDEFINED;
  if (first == MPI_UNDEFINED) return;
  Conclusions conclusions(process, statuses);
  for (int index = first; index < std::ssize(handles); ++index) {
    if (state_of(process, handles[index]) != State::finished) continue;
    indices[conclusions.count()] = index;
    conclusions.add(handles[index]);
  }
  count = conclusions.count();
  conclusions.throw_if_any_failed();
}

bool test_all_done(Process& process, std::span<const MPI_Request> handles) {
  const auto is_pending = [&](MPI_Request handle) { return state_of(process, handle) == State::pending; };
  return process.progress().test([&] { return std::ranges::none_of(handles, is_pending); });
}

// Writes the status of a request that is not pending, and leaves the request as it is.
void peek_status(const Process& process, MPI_Request handle, MPI_Status* status) {
  if (state_of(process, handle) == State::inactive) return write_empty_status(status);
  Request& request = *process.requests.find(handle);
  if (!request.has_callbacks) {
    write_status(status, request.outcome);
    return request.throw_if_failed();
  }
  request.query(status);
  if (const std::unique_ptr<Error> error = std::move(request.error)) throw Error(*error);
}

MPI_Status* status_at(MPI_Status* statuses, std::size_t index) {
  return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses + index;
}

Request& not_null(const Process& process, MPI_Request handle) {
  Request* request = process.requests.find(handle);
  if (request == nullptr) fail(MPI_ERR_REQUEST, "the request is MPI_REQUEST_NULL");
  return *request;
}

}  // namespace

void wait(Process& process, MPI_Request& handle, MPI_Status* status) {
  if (const Request* request = process.requests.find(handle)) process.progress().wait(*request);
  conclude_one(process, handle, status);
}

void test(Process& process, MPI_Request& handle, int& flag, MPI_Status* status) {
  flag = process.progress().test([&] { return state_of(process, handle) != State::pending; });
  if (flag != 0) conclude_one(process, handle, status);
}

void waitall(Process& process, std::span<MPI_Request> handles, MPI_Status* statuses) {
  Conclusions conclusions(process, statuses);
  for (MPI_Request& handle : handles) {
    Request* request = process.requests.find(handle);
    if (request != nullptr && request->is_pending()) process.progress().wait(*request);
    conclusions.add(handle, request);
  }
  conclusions.throw_if_any_failed();
}

void testall(Process& process, std::span<MPI_Request> handles, int& flag, MPI_Status* statuses) {
  flag = test_all_done(process, handles);
  if (flag == 0) return;
  Conclusions conclusions(process, statuses);
  for (MPI_Request& handle : handles) conclusions.add(handle);
  conclusions.throw_if_any_failed();
}

void waitany(Process& process, std::span<MPI_Request> handles, int& index, MPI_Status* status) {
  process.progress().wait_until([&] { return find_finished(process, handles, index); },
                                [&] { return Awaited{.any_of = handles}; });
  conclude_any(process, handles, index, status);
}

void testany(Process& process, std::span<MPI_Request> handles, int& index, int& flag, MPI_Status* status) {
  flag = process.progress().test([&] { return find_finished(process, handles, index); });
  if (flag != 0) conclude_any(process, handles, index, status);
}

// Both forms poll first, so that one request which is always ready does not hide the others.
void waitsome(Process& process, std::span<MPI_Request> handles, int& count, int* indices, MPI_Status* statuses) {
  int first = 0;
  process.progress().poll();
  process.progress().wait_until([&] { return find_finished(process, handles, first); },
                                [&] { return Awaited{.any_of = handles}; });
  conclude_some(process, handles, first, count, indices, statuses);
}

void testsome(Process& process, std::span<MPI_Request> handles, int& count, int* indices, MPI_Status* statuses) {
  int first = 0;
  count = 0;
  process.progress().poll();
  if (process.progress().test([&] { return find_finished(process, handles, first); })) {
    conclude_some(process, handles, first, count, indices, statuses);
  }
}

void request_get_status(Process& process, MPI_Request handle, int& flag, MPI_Status* status) {
  flag = process.progress().test([&] { return state_of(process, handle) != State::pending; });
  if (flag != 0) peek_status(process, handle, status);
}

void request_get_status_any(Process& process, std::span<const MPI_Request> handles, int& index, int& flag,
                            MPI_Status* status) {
  flag = process.progress().test([&] { return find_finished(process, handles, index); });
  if (flag != 0) peek_status(process, index == MPI_UNDEFINED ? MPI_REQUEST_NULL : handles[index], status);
}

void request_get_status_all(Process& process, std::span<const MPI_Request> handles, int& flag, MPI_Status* statuses) {
  flag = test_all_done(process, handles);
  for (std::size_t index = 0; flag != 0 && index < handles.size(); ++index) {
    peek_status(process, handles[index], status_at(statuses, index));
  }
}

void request_get_status_some(Process& process, std::span<const MPI_Request> handles, int& count, int* indices,
                             MPI_Status* statuses) {
  int first = 0;
  count = 0;
  process.progress().poll();
  if (!process.progress().test([&] { return find_finished(process, handles, first); })) return;
  if (first == MPI_UNDEFINED) count = MPI_UNDEFINED;
  for (int index = first; first != MPI_UNDEFINED && index < std::ssize(handles); ++index) {
    if (state_of(process, handles[index]) != State::finished) continue;
    peek_status(process, handles[index], status_at(statuses, count));
    indices[count++] = index;
  }
}

void request_free(Process& process, MPI_Request& handle) {
  Request& request = not_null(process, handle);
  if (request.has_callbacks) return free_generalized(process, handle);
  if (!request.is_pending()) return discard(process, handle, request);
  process.requests.remove(handle);
  process.orphans.adopt(request);
  handle = MPI_REQUEST_NULL;
}

void cancel(Process& process, MPI_Request handle) {
  Request& request = not_null(process, handle);
  if (request.is_pending() || request.has_callbacks) request.cancel();
}

void start(Process& process, MPI_Request handle) {
  Request& request = not_null(process, handle);
  if (!request.is_persistent)
    request.refuse(MPI_ERR_REQUEST, "the request is not persistent; only a call that ends in _init makes one");
  if (request.state != State::inactive)
    request.refuse(MPI_ERR_REQUEST, "the request is active already; wait for it first");
  request.state = State::pending;
  try {
    request.restart();
  } catch (Error& error) {
    request.state = State::inactive;
    error.comm = request.comm;
    throw;
  }
}

void startall(Process& process, std::span<MPI_Request> handles) {
  for (MPI_Request handle : handles) start(process, handle);
}

}  // namespace weft
