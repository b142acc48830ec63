// The state of the tool interface, MPI_T, and what its calls have in common.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "bootstrap/settings.hpp"
#include "mpi/core/process.hpp"

namespace weft {

struct Control : Object {
  explicit Control(const SettingInfo& its_setting) : setting(its_setting) {}
  const SettingInfo& setting;
};

struct Measure;

// One tool's reading of a performance variable.
struct Meter : Object {
  explicit Meter(const Measure& its_measure) : measure(its_measure) {}
  const Measure& measure;
  // Of a counter: what it had counted when it last started or stopped, and the library's total then.
  bool is_started = false;
  unsigned long long counted = 0;
  unsigned long long total_then = 0;
};

struct MeterSession : Object {
  std::vector<Ref<Meter>> meters;
};

struct Tools : Object {
  explicit Tools(Process& its_process) : process(its_process) {}

  Process& process;
  int users = 0;  // MPI_T_init_thread may be called again and again
  Registry<Control, MPI_T_cvar_handle> controls{MPI_T_CVAR_HANDLE_NULL, 1};
  Registry<Meter, MPI_T_pvar_handle> meters{MPI_T_PVAR_HANDLE_NULL, 2};
  Registry<MeterSession, MPI_T_pvar_session> sessions{MPI_T_PVAR_SESSION_NULL, 1};
};

int t_init_thread(Process& process, int required);
void t_finalize(Tools& tools);

// The calls that describe something take a null pointer for each fact that the tool does not want.
template <class T, class Value>
void tell(T* place, Value value) {
  if (place != nullptr) *place = static_cast<T>(value);
}

struct WantedText {
  char* buffer;
  int* size;
};
void tell(WantedText place, std::string_view value);

const auto& entry_at(const auto& table, int index) {
  if (index < 0 || index >= std::ssize(table)) fail(MPI_T_ERR_INVALID_INDEX);
  return table[index];
}

int index_named(const auto& table, std::string_view name) {
  const auto found = std::ranges::find_if(table, [&](const auto& entry) { return entry.name == name; });
  if (found == table.end()) fail(MPI_T_ERR_INVALID_NAME);
  return static_cast<int>(found - table.begin());
}

template <class T, class Handle>
T& tool_object(const Registry<T, Handle>& registry, Handle handle, int error_class = MPI_T_ERR_INVALID_HANDLE) {
  T* found = registry.find(handle);
  if (found == nullptr) fail(error_class);
  return *found;
}

}  // namespace weft
