// The hosts of a job, as MPICH's, Open MPI's and MS-MPI's users write them, and as WMPI's and p4's did.
// What reads them throws std::invalid_argument with one line for the user.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::launch {

inline constexpr int max_ranks = 1 << 24;

enum class Shell { unknown, posix, cmd, powershell };

struct Host {
  std::string name;
  std::optional<int> slots = {};
  std::string login = {};
  int ssh_port = 0;
  std::string prefix = {};  // where Weft is installed there
  Shell shell = Shell::unknown;
  std::string program = {};  // these three replace the command line's
  std::string directory = {};
  std::string interfaces = {};
  bool is_allocated = false;  // by Slurm, whose srun then takes the place of ssh
  bool operator==(const Host&) const = default;
};

// "a", "a:2", "me@a" or "[::1]:2".
Host host_in(std::string_view entry);

// `file` is for messages.
std::vector<Host> hosts_in_file(std::string_view content, std::string_view file);
std::vector<Host> hosts_in_process_group(std::string_view content, std::string_view file);

// Looks up no name.
bool is_this_machine(const Host& host);

// The nodes of the Slurm allocation that we run in, if any.
std::vector<Host> allocated_hosts();
// Slurm's "2(x3),1".
std::vector<int> slurm_counts(std::string_view written);

}  // namespace weft::launch
