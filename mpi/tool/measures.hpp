// The performance variables. Each is counted when it is read, so they cost a running program nothing.
#pragma once

#include <array>

#include "mpi/tool/tools.hpp"

namespace weft {

struct Measure {
  std::string_view name;
  int variable_class;  // a level is always live and only read; a counter can be started, stopped and set
  std::size_t Messenger::Census::* field;
  std::string_view help;
};

inline constexpr std::array measures{
    Measure{"posted_receives", MPI_T_PVAR_CLASS_LEVEL, &Messenger::Census::posted_receives,
            "Receives that wait for a message"},
    Measure{"unexpected_messages", MPI_T_PVAR_CLASS_LEVEL, &Messenger::Census::unexpected_messages,
            "Messages that wait for a receive"},
    Measure{"unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL, &Messenger::Census::unexpected_bytes,
            "The bytes held for those messages; a long one stays with its sender"},
    Measure{"peers_contacted", MPI_T_PVAR_CLASS_COUNTER, &Messenger::Census::peers,
            "Processes, this one too, that were sent to or heard from for the first time"},
};

inline std::size_t t_pvar_get_num(const Tools& /*tools*/) { return measures.size(); }
int t_pvar_get_index(const Tools& tools, std::string_view name, int variable_class);
void t_pvar_get_info(const Tools& tools, int index, WantedText name, int* verbosity, int* variable_class,
                     MPI_Datatype* type, MPI_T_enum* choices, WantedText description, int* binding, int* is_read_only,
                     int* is_continuous, int* is_atomic);

MPI_T_pvar_session t_pvar_session_create(Tools& tools);
void t_pvar_session_free(Tools& tools, MPI_T_pvar_session& session);

// Returns how many items the value has.
int t_pvar_handle_alloc(Tools& tools, MPI_T_pvar_session session, int index, void* object, MPI_T_pvar_handle& handle);
void t_pvar_handle_free(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle& handle);

// These three take MPI_T_PVAR_ALL_HANDLES too.
void t_pvar_start(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle);
void t_pvar_stop(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle);
void t_pvar_reset(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle);

void t_pvar_read(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value);
void t_pvar_write(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* value);
void t_pvar_readreset(Tools& tools, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value);

}  // namespace weft
