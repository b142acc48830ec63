// The commands that start an agent on another host. Only the agent's own path goes through the shell there; programs,
// arguments and variables follow as frames.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/mpiexec/host_list.hpp"

namespace weft::launch {

inline constexpr const char* agent_option = "--agent";

// How to get to one host.
struct Login {
  Host host;
  std::string agent;  // the path of mpiexec there
  std::string ssh;    // the user's command instead of ssh, if any
};

// Where the host has no prefix, Weft is where it is here.
Login login_for(const Host& host, const std::string& ssh);

// A path that every shell takes as it is needs no question. For any other, run shell_question() first.
bool must_ask_for_shell(const Login& login);
std::vector<std::string> shell_question(const Login& login);
Shell shell_that_answered(std::string_view output);

std::vector<std::string> agent_command(const Login& login);

}  // namespace weft::launch
