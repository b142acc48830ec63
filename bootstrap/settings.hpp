// The WEFT_* environment variables that users may set, each declared once.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "bootstrap/bootstrap.hpp"

namespace weft {

enum class Setting {
  device,
  output,
  connect_timeout,
  algorithm,
  cuda_ipc,
  interfaces,
  ports,
  host_timeout,
  ssh,
  fanout,
  check,
  cc,
  cxx
};

struct SettingInfo {
  Setting setting;
  std::string_view name;
  std::string_view default_value;
  std::string_view choices;  // separated by '|'; empty where any text will do
  std::string_view help;
};

inline constexpr std::array settings{
    SettingInfo{Setting::device, "WEFT_DEVICE", "auto", "auto|shm|tcp", "The device that carries messages"},
    SettingInfo{Setting::output, "WEFT_OUTPUT", "lines", "lines|blocks",
                "Whether a rank's standard output leaves at each line, or in blocks that a crash can lose"},
    SettingInfo{Setting::algorithm, "WEFT_ALGORITHM", "auto",
                "auto|direct|binomial|doubling|bruck|ring|pairwise|rabenseifner|node_aware|on_node|hardware",
                "The algorithm that every collective uses if it has one of that name that fits the call"},
    SettingInfo{Setting::connect_timeout, "WEFT_CONNECT_TIMEOUT", "45", "",
                "The seconds that MPI_Comm_connect waits to be accepted"},
    SettingInfo{Setting::cuda_ipc, "WEFT_CUDA_IPC", "on", "on|off",
                "Whether ranks on one machine read each other's GPU memory, or stage it through the host's"},
    SettingInfo{Setting::interfaces, "WEFT_INTERFACE", "", "",
                "The interfaces, addresses or subnets on which other hosts reach a rank, if not all"},
    SettingInfo{Setting::ports, "WEFT_PORTS", "", "",
                "The ports that it listens on for them, as FIRST-LAST, if not any"},
    SettingInfo{Setting::host_timeout, "WEFT_HOST_TIMEOUT", "24", "",
                "The seconds of silence after which a host counts as lost"},
    SettingInfo{Setting::ssh, "WEFT_SSH", "", "", "The command that reaches another host, instead of ssh"},
    SettingInfo{Setting::fanout, "WEFT_FANOUT", "32", "",
                "The hosts that one host logs in to; they in turn reach the rest"},
    SettingInfo{Setting::check, "WEFT_CHECK", "off", "off|on|all",
                "Whether to check how the program uses MPI, and whether also to list what may be harmless"},
    SettingInfo{Setting::cc, "WEFT_CC", "", "", "The compiler that mpicc runs instead of the system's"},
    SettingInfo{Setting::cxx, "WEFT_CXX", "", "", "The compiler that mpicxx runs instead of the system's"},
};

std::string name_of(Setting setting);

// Whether this is a setting that all ranks must have alike, and not one that is each machine's own affair.
bool is_for_whole_job(std::string_view name);

// The variable's value, or its default if it is unset or empty. Throws if it is none of the choices.
std::string value_of(Setting setting);
// The same, for a variable from another environment than ours.
std::string value_of(Setting setting, const std::optional<std::string>& variable);

// Throws unless `value` is one of the setting's choices. `origin` says where the user wrote it.
void check_choice(Setting setting, std::string_view value, std::string_view origin);

struct PortRange {
  int first = 0;  // 0 for any port
  int last = 0;
};

// "FIRST-LAST", one port, or nothing. Throws like check_choice().
PortRange ports_in(std::string_view value, std::string_view origin);
// A whole number from 1 up. Throws likewise.
int count_in(std::string_view value, std::string_view origin);

// The device that a choice of Setting::device stands for.
DeviceKind device_named(std::string_view name);

}  // namespace weft
