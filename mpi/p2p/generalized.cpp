#include "mpi/p2p/generalized.hpp"

#include <memory>
#include <utility>

#include "mpi/p2p/status.hpp"

namespace weft {
namespace {

class Generalized final : public Request {
 public:
  Generalized(Process& process, MPI_Grequest_query_function* on_query, MPI_Grequest_free_function* on_free,
              MPI_Grequest_cancel_function* on_cancel, void* program_state)
      : process_(process), query_(on_query), free_(on_free), cancel_(on_cancel), program_state_(program_state) {
    has_callbacks = true;
  }

  // The function always gets a status, and its MPI_ERROR is not the function's to set.
  void query(MPI_Status* status) override {
    MPI_Status filled{};
    write_status(&filled, {});
    call("query", [&] { return query_(program_state_, &filled); });
    if (status == MPI_STATUS_IGNORE) return;
    filled.MPI_ERROR = status->MPI_ERROR;
    *status = filled;
  }

  void dispose() override {
    call("free", [&] { return free_(program_state_); });
  }

  void cancel() override {
    const int is_complete = is_pending() ? 0 : 1;
    call("cancel", [&] { return cancel_(program_state_, is_complete); });
    if (const std::unique_ptr<Error> failure = std::move(error)) throw Error(*failure);
  }

  bool was_freed = false;

 private:
  template <class Callback>
  void call(const char* name, Callback callback) {
    int code = MPI_SUCCESS;
    {
      const Unlocked unlocked(process_.lock);
      code = callback();
    }
    if (code == MPI_SUCCESS) return;
    error = std::make_unique<Error>(callback_error(process_, code, text("the request's ", name, " function")));
  }

  Process& process_;
  MPI_Grequest_query_function* query_;
  MPI_Grequest_free_function* free_;
  MPI_Grequest_cancel_function* cancel_;
  void* program_state_;
};

Generalized& find_generalized(const Process& process, MPI_Request handle) {
  auto* request = dynamic_cast<Generalized*>(process.requests.find(handle));
  if (request == nullptr) fail(MPI_ERR_REQUEST, "the request was not made by MPI_Grequest_start");
  return *request;
}

// The later of MPI_Request_free and MPI_Grequest_complete ends the request.
void end_if_over(Process& process, MPI_Request handle, Generalized& request) {
  if (!request.was_freed || request.is_pending()) return;
  process.requests.remove(handle);
  const std::unique_ptr<Generalized> ending(&request);
  ending->dispose();
  ending->throw_if_failed();
}

}  // namespace

Request* grequest_start(Process& process, MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                        MPI_Grequest_cancel_function* cancel, void* state) {
  return new (process.pool) Generalized(process, query, free, cancel, state);
}

void grequest_complete(Process& process, MPI_Request handle) {
  Generalized& request = find_generalized(process, handle);
  if (!request.is_pending()) fail(MPI_ERR_REQUEST, "the request is complete already");
  request.finish();
  end_if_over(process, handle, request);
}

void free_generalized(Process& process, MPI_Request& handle) {
  Generalized& request = find_generalized(process, handle);
  request.was_freed = true;
  end_if_over(process, std::exchange(handle, MPI_REQUEST_NULL), request);
}

}  // namespace weft
