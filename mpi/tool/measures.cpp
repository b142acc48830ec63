#include "mpi/tool/measures.hpp"

namespace weft {
namespace {

using Value = unsigned long long;

bool is_counter(const Measure& measure) { return measure.variable_class == MPI_T_PVAR_CLASS_COUNTER; }

Value total(Process& process, const Measure& measure) {
  return process.messenger_when_running ? process.messenger().census().*measure.field : 0;
}

Value reading(Process& process, const Meter& meter) {
  if (!is_counter(meter.measure)) return total(process, meter.measure);
  return meter.counted + (meter.is_started ? total(process, meter.measure) - meter.total_then : 0);
}

void set_counter(Process& process, Meter& meter, Value value) {
  meter.counted = value;
  meter.total_then = total(process, meter.measure);
}

MeterSession& session_of(const Tools& tools, MPI_T_pvar_session session) {
  return tool_object(tools.sessions, session, MPI_T_ERR_INVALID_SESSION);
}

Meter& meter_of(const Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  const std::vector<Ref<Meter>>& meters = session_of(tools, session).meters;
  Meter& meter = tool_object(tools.meters, handle);
  if (std::ranges::find(meters, &meter, &Ref<Meter>::get) == meters.end()) fail(MPI_T_ERR_INVALID_HANDLE);
  return meter;
}

Meter& counter_of(const Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, int refusal) {
  Meter& meter = meter_of(tools, session, handle);
  if (!is_counter(meter.measure)) fail(refusal);
  return meter;
}

// Among all handles, the standard has those passed over that the call does not apply to.
template <class Action>
void for_counters(const Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, int refusal,
                  Action action) {
  if (handle != MPI_T_PVAR_ALL_HANDLES) return action(counter_of(tools, session, handle, refusal));
  for (const Ref<Meter>& meter : session_of(tools, session).meters) {
    if (is_counter(meter->measure)) action(*meter);
  }
}

void set_started(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, bool is_started) {
  for_counters(tools, session, handle, MPI_T_ERR_PVAR_NO_STARTSTOP, [&](Meter& meter) {
    set_counter(tools.process, meter, reading(tools.process, meter));
    meter.is_started = is_started;
  });
}

}  // namespace

int t_pvar_get_index(const Tools& /*tools*/, std::string_view name, int variable_class) {
  const int index = index_named(measures, name);
  if (measures[index].variable_class != variable_class) fail(MPI_T_ERR_INVALID_NAME);
  return index;
}

void t_pvar_get_info(const Tools& /*tools*/, int index, WantedText name, int* verbosity, int* variable_class,
                     MPI_Datatype* type, MPI_T_enum* choices, WantedText description, int* binding, int* is_read_only,
                     int* is_continuous, int* is_atomic) {
  const Measure& measure = entry_at(measures, index);
  tell(name, measure.name);
  tell(verbosity, MPI_T_VERBOSITY_USER_DETAIL);
  tell(variable_class, measure.variable_class);
  tell(type, MPI_UNSIGNED_LONG_LONG);
  tell(choices, MPI_T_ENUM_NULL);
  tell(description, measure.help);
  tell(binding, MPI_T_BIND_NO_OBJECT);
  tell(is_read_only, !is_counter(measure));
  tell(is_continuous, !is_counter(measure));
  tell(is_atomic, is_counter(measure));
}

MPI_T_pvar_session t_pvar_session_create(Tools& tools) { return tools.sessions.publish(*make_ref<MeterSession>()); }

void t_pvar_session_free(Tools& tools, MPI_T_pvar_session& session) {
  MeterSession& ended = session_of(tools, session);
  for (const Ref<Meter>& meter : ended.meters) tools.meters.retire(*meter);
  tools.sessions.retire(ended);
  session = MPI_T_PVAR_SESSION_NULL;
}

int t_pvar_handle_alloc(Tools& tools, MPI_T_pvar_session session, int index, void* /*object*/,
                        MPI_T_pvar_handle& handle) {
  std::vector<Ref<Meter>>& meters = session_of(tools, session).meters;
  handle = tools.meters.publish(*meters.emplace_back(make_ref<Meter>(entry_at(measures, index))));
  return 1;
}

void t_pvar_handle_free(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle& handle) {
  Meter& meter = meter_of(tools, session, handle);
  std::erase_if(session_of(tools, session).meters, [&](const Ref<Meter>& other) { return other.get() == &meter; });
  tools.meters.retire(meter);
  handle = MPI_T_PVAR_HANDLE_NULL;
}

void t_pvar_start(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  set_started(tools, session, handle, true);
}

void t_pvar_stop(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  set_started(tools, session, handle, false);
}

void t_pvar_reset(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  for_counters(tools, session, handle, MPI_T_ERR_PVAR_NO_WRITE,
               [&](Meter& meter) { set_counter(tools.process, meter, 0); });
}

void t_pvar_read(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value) {
  *static_cast<Value*>(value) = reading(tools.process, meter_of(tools, session, handle));
}

void t_pvar_write(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* value) {
  set_counter(tools.process, counter_of(tools, session, handle, MPI_T_ERR_PVAR_NO_WRITE),
              *static_cast<const Value*>(value));
}

void t_pvar_readreset(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value) {
  Meter& meter = counter_of(tools, session, handle, MPI_T_ERR_PVAR_NO_WRITE);
  *static_cast<Value*>(value) = reading(tools.process, meter);
  set_counter(tools.process, meter, 0);
}

}  // namespace weft
