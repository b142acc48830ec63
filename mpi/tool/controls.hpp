// The WEFT_* settings as control variables. One that is fixed and has choices is an enumeration; any other is text.
#pragma once

#include "mpi/tool/tools.hpp"

namespace weft {

inline std::size_t t_cvar_get_num(const Tools& /*tools*/) { return settings.size(); }
inline int t_cvar_get_index(const Tools& /*tools*/, std::string_view name) { return index_named(settings, name); }
void t_cvar_get_info(const Tools& tools, int index, WantedText name, int* verbosity, MPI_Datatype* type,
                     MPI_T_enum* choices, WantedText description, int* binding, int* scope);

// Returns how many items the value can have.
int t_cvar_handle_alloc(Tools& tools, int index, void* object, MPI_T_cvar_handle& handle);
void t_cvar_handle_free(Tools& tools, MPI_T_cvar_handle& handle);
void t_cvar_read(Tools& tools, MPI_T_cvar_handle handle, void* value);
void t_cvar_write(Tools& tools, MPI_T_cvar_handle handle, const void* value);

void t_enum_get_info(const Tools& tools, MPI_T_enum choices, int* count, WantedText name);
void t_enum_get_item(const Tools& tools, MPI_T_enum choices, int index, int* value, WantedText name);

}  // namespace weft
