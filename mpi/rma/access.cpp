#include "mpi/rma/access.hpp"

#include "mpi/record/recorder.hpp"
#include "mpi/rma/epochs.hpp"

namespace weft::rma {
namespace {

void require_room(std::size_t bytes, const char* from, std::size_t room, const char* to) {
  if (bytes > room) fail(MPI_ERR_TRUNCATE, from, " has ", bytes, " bytes, but ", to, " has room for ", room);
}

void require_elements(const Buffer& buffer, const char* name, const Datatype& element) {
  const Datatype* const its = buffer.type()->element_type();
  if (its != nullptr && its->size == element.size &&
      (its->element.family == Family::floating) == (element.element.family == Family::floating)) {
    return;
  }
  fail(MPI_ERR_TYPE, name, " must be made of ", element.label(), ", as target_datatype is");
}

Verb atomic_verb(Window& window, Action action, const Op* op, const Access& access) {
  Verb verb{action, op != nullptr ? op->what : Operator::replace};
  const bool is_plain = verb.what == Operator::replace || verb.what == Operator::no_op;
  const Datatype* const element = access.remote.type()->element_type();
  if (element == nullptr) {
    if (is_plain) return verb;
    fail(MPI_ERR_TYPE, op->name, " needs elements of one type, but target_datatype mixes several");
  }
  if (verb.writes() && access.source.bytes() > 0) require_elements(access.source, "origin_datatype", *element);
  if (verb.fetches()) require_elements(access.result, "result_datatype", *element);
  verb.element = element->element;
  verb.element_bytes = element->size;
  if (is_plain) return verb;
  verb.kernel = window.kernel_for(verb.what, verb.element);
  if (verb.kernel == nullptr) fail(MPI_ERR_OP, op->name, " is not defined on ", element->label());
  return verb;
}

// A dynamic window's route checks for itself.
void require_within(const Window& window, const Target& target, const Remote& remote, std::uint64_t offset) {
  if (window.is_dynamic()) return;
  const Datatype& type = *remote.type;
  const Spans::Span span = span_of(offset + type.true_lb, type.true_extent, remote.count, type.extent);
  const bool is_exact =
      target.unit == 1 ||
      static_cast<std::int64_t>(offset) / static_cast<std::int64_t>(target.unit) == remote.displacement;
  if (is_exact && Spans::Span{0, target.size}.covers(span.start, span.bytes)) return;
  if (remote.displacement < 0) fail(MPI_ERR_DISP, "target_disp is ", remote.displacement, ", but it must be 0 or more");
  fail(MPI_ERR_RMA_RANGE, span.bytes, " bytes at target_disp ", remote.displacement, " (in units of ", target.unit,
       ") reach outside the window of rank ", target.rank, ", which has ", target.size, " bytes");
}

void start(Window& window, Target& target, const Access& access) {
  if (access.bytes == 0) return;
  if (Recorder* recorder = window.process.recorder.get()) {
    recorder->on_access((*window.comm->group)[target.rank], access.verb.writes() ? access.bytes : 0,
                        access.verb.fetches() ? access.bytes : 0);
  }
  window.route->start(target, access);
  window.has_stored = true;
  if (window.is_on_node) return;
  window.has_read_itself = window.has_read_itself || (target.rank == window.rank && access.verb.fetches());
  if (!std::exchange(target.is_listed, true)) window.busy.push_back(&target);
}

}  // namespace

Request* access_slowly(Window& window, Action action, const Op* op, Buffer source, Buffer result, Remote remote,
                       Ending ending) {
  Process& process = window.process;
  if (remote.rank == MPI_PROC_NULL) return &process.finished_send;
  Target& target = admit(window, remote.rank);
  const std::uint64_t offset = static_cast<std::uint64_t>(remote.displacement) * target.unit;
  Access access{
      {action}, source, result, {reinterpret_cast<void*>(offset), remote.count, *remote.type}, remote.bytes()};
  const bool has_source = action != Action::get && (op == nullptr || op->what != Operator::no_op);
  if (has_source && action != Action::compare_and_swap) {
    require_room(source.bytes(), "the origin buffer", remote.bytes(), "the target");
    access.bytes = source.bytes();
  }
  if (access.verb.fetches()) {
    require_room(remote.bytes(), "the target", result.bytes(),
                 action == Action::get ? "the origin buffer" : "the result");
  } else if (!has_source) {
    return &process.finished_send;
  }
  if (remote.bytes() == 0) return &process.finished_send;
  if (access.verb.is_atomic()) access.verb = atomic_verb(window, action, op, access);
  require_within(window, target, remote, offset);

  std::unique_ptr<AccessRequest> request;
  if (ending == Ending::with_request && !window.is_on_node) {
    request.reset(access.request = new (process.pool) AccessRequest);
    request->comm = window.comm;
  }
  // An origin that is shorter than its target changes the front of it, and fetches all.
  if (access.verb.fetches() && access.bytes < remote.bytes()) {
    Access whole = access;
    whole.verb.what = Operator::no_op;
    whole.verb.kernel = nullptr;
    whole.bytes = remote.bytes();
    start(window, target, whole);
  }
  start(window, target, access);
  if (!request) return &process.finished_send;
  request->finish_part();
  return request.release();
}

}  // namespace weft::rma
