#include "mpi/tool/controls.hpp"

#include <cstdint>
#include <string>

namespace weft {
namespace {

constexpr int longest_text = MPI_MAX_INFO_VAL;

// The launcher or the compiler wrapper has acted on the others before a rank's program starts.
bool is_writable(const SettingInfo& info) { return info.setting == Setting::algorithm; }
bool is_enumeration(const SettingInfo& info) { return !info.choices.empty() && !is_writable(info); }

std::vector<std::string> choices_of(const SettingInfo& info) { return split(info.choices, '|'); }

int choice_number(const SettingInfo& info, std::string_view choice) {
  const std::vector<std::string> choices = choices_of(info);
  const auto found = std::ranges::find(choices, choice);
  if (found == choices.end()) fail(MPI_T_ERR_INVALID);
  return static_cast<int>(found - choices.begin());
}

// An enumeration's handle is one more than the index of its setting.
MPI_T_enum enumeration_of(int index) {
  return is_enumeration(settings[index]) ? reinterpret_cast<MPI_T_enum>(std::intptr_t{index} + 1) : MPI_T_ENUM_NULL;
}

const SettingInfo& setting_of(MPI_T_enum choices) {
  const std::uintptr_t index = reinterpret_cast<std::uintptr_t>(choices) - 1;
  if (index >= settings.size() || !is_enumeration(settings[index])) fail(MPI_T_ERR_INVALID_HANDLE);
  return settings[index];
}

std::string value_in_force(const Process& process, const SettingInfo& info) {
  if (info.setting == Setting::algorithm && process.forced_algorithm) {
    return choices_of(info)[static_cast<int>(*process.forced_algorithm)];
  }
  // mpiexec's options prevail over the variable, and a simulated network is none of its choices.
  if (info.setting == Setting::device && process.bootstrap) {
    const DeviceKind device = process.bootstrap->job().device;
    return device == DeviceKind::tcp ? "tcp" : device == DeviceKind::shm ? "shm" : "auto";
  }
  return value_of(info.setting);
}

}  // namespace

void t_cvar_get_info(const Tools& /*tools*/, int index, WantedText name, int* verbosity, MPI_Datatype* type,
                     MPI_T_enum* choices, WantedText description, int* binding, int* scope) {
  const SettingInfo& info = entry_at(settings, index);
  tell(name, info.name);
  tell(verbosity, is_writable(info) ? MPI_T_VERBOSITY_TUNER_BASIC : MPI_T_VERBOSITY_USER_BASIC);
  tell(type, is_enumeration(info) ? MPI_INT : MPI_CHAR);
  tell(choices, enumeration_of(index));
  tell(description, info.choices.empty() ? std::string(info.help) : text(info.help, ": ", info.choices));
  tell(binding, MPI_T_BIND_NO_OBJECT);
  tell(scope, is_writable(info) ? MPI_T_SCOPE_ALL_EQ : MPI_T_SCOPE_READONLY);
}

int t_cvar_handle_alloc(Tools& tools, int index, void* /*object*/, MPI_T_cvar_handle& handle) {
  const SettingInfo& info = entry_at(settings, index);
  handle = tools.controls.publish(*make_ref<Control>(info));
  return is_enumeration(info) ? 1 : longest_text;
}

void t_cvar_handle_free(Tools& tools, MPI_T_cvar_handle& handle) {
  tools.controls.retire(tool_object(tools.controls, handle));
  handle = MPI_T_CVAR_HANDLE_NULL;
}

void t_cvar_read(Tools& tools, MPI_T_cvar_handle handle, void* value) {
  const SettingInfo& info = tool_object(tools.controls, handle).setting;
  const std::string current = value_in_force(tools.process, info);
  if (is_enumeration(info)) {
    *static_cast<int*>(value) = choice_number(info, current);
  } else {
    write_c_string(static_cast<char*>(value), longest_text, current);
  }
}

void t_cvar_write(Tools& tools, MPI_T_cvar_handle handle, const void* value) {
  const SettingInfo& info = tool_object(tools.controls, handle).setting;
  if (!is_writable(info)) fail(MPI_T_ERR_CVAR_SET_NEVER);
  tools.process.forced_algorithm = static_cast<Algorithm>(choice_number(info, static_cast<const char*>(value)));
  // A planner remembers its choices.
  tools.process.comms.for_each([](Comm& comm) {
    comm.planner = {};
    if (comm.local) comm.local->planner = {};
  });
}

void t_enum_get_info(const Tools& /*tools*/, MPI_T_enum choices, int* count, WantedText name) {
  const SettingInfo& info = setting_of(choices);
  tell(count, choices_of(info).size());
  tell(name, info.name);
}

void t_enum_get_item(const Tools& /*tools*/, MPI_T_enum choices, int index, int* value, WantedText name) {
  tell(name, entry_at(choices_of(setting_of(choices)), index));
  tell(value, index);
}

}  // namespace weft
