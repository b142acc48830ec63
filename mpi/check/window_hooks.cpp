// The hooks of one-sided communication. A call that the window's epoch does not allow is left to fail by itself.
#include "mpi/check/hooks.hpp"
#include "mpi/check/window_log.hpp"

namespace weft::check {
namespace {

using Epoch = Window::Epoch;

WindowLog& log_of(Inspection& inspection, Window& window) {
  Ref<WindowLog>& log = inspection.checker.windows[&window];
  if (!log) log = make_ref<WindowLog>(inspection.checker, window);
  return *log;
}

void accesses(Inspection& inspection, const WindowLog::Access& access, Window& window) {
  if (access.remote.rank == MPI_PROC_NULL || access.remote.bytes() == 0) return;
  WindowLog& log = log_of(inspection, window);
  log.prepare(inspection, access);
  inspection.afterwards = [&log, &inspection, access] { log.record(inspection, access); };
}

void require_owned(Inspection& inspection, Region memory) {
  const KeptBuffer bytes(Buffer(memory.data, memory.size));
  check::require_owned(inspection.checker.claims, inspection.call, Footprint({&bytes, 1}),
                       "has a window of " + counted(memory.size, "byte"));
}

}  // namespace

void exposes(Inspection& inspection, Region memory) { require_owned(inspection, memory); }

void puts(Inspection& inspection, const Buffer& origin, const Remote& remote, Window& window) {
  accesses(inspection, {Effect::put, origin, {}, remote}, window);
}

void gets(Inspection& inspection, const Buffer& origin, const Remote& remote, Window& window) {
  accesses(inspection, {Effect::get, {}, origin, remote}, window);
}

void updates(Inspection& inspection, const Buffer& origin, const Buffer& result, const Remote& remote, const Op& op,
             Window& window) {
  accesses(inspection, {op.what == Operator::no_op ? Effect::peek : Effect::update, origin, result, remote}, window);
}

// With MPI_NO_OP, `origin` is null.
void updates_item(Inspection& inspection, const void* origin, void* result, const Remote& remote, Window& window) {
  const Buffer source = origin != nullptr ? rma::item_at(origin, remote, window) : Buffer();
  const Effect effect = origin != nullptr ? Effect::update : Effect::peek;
  accesses(inspection, {effect, source, rma::item_at(result, remote, window), remote}, window);
}

void fences(Inspection& inspection, int assertions, Window& window) {
  if (window.epoch <= Epoch::fence) log_of(inspection, window).fence(inspection.call, assertions);
}

void posts(Inspection& inspection, const Group& origins, int assertions, Window& window) {
  inspection.afterwards = [&, assertions] { log_of(inspection, window).post(inspection.call, origins, assertions); };
}

void completes(Inspection& inspection, Window& window) {
  if (window.epoch == Epoch::start) log_of(inspection, window).complete(inspection.call);
}

void awaits_origins(Inspection& inspection, Window& window) {
  inspection.afterwards = [&] {
    if (!window.is_posted) log_of(inspection, window).hear_origins();
  };
}

void flushes(Inspection& inspection, Window& window, std::optional<int> rank) {
  if (window.is_passive()) log_of(inspection, window).flush(inspection.call, rank, false);
}

void flushes_locally(Inspection& inspection, Window& window, std::optional<int> rank) {
  if (window.is_passive()) log_of(inspection, window).flush(inspection.call, rank, true);
}

void frees(Inspection& inspection, Owned<Window, MPI_Win> window) {
  Window& ending = window.object;
  if (ending.epoch > Epoch::after_fence || ending.is_posted) return;
  if (ending.flavor == MPI_WIN_FLAVOR_CREATE) {
    require_owned(inspection, {ending.base, static_cast<std::size_t>(ending.shown.size)});
  }
  log_of(inspection, ending).close(inspection.call);
  inspection.checker.windows.erase(&ending);
}

}  // namespace weft::check
