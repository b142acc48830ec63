// The subcommands of `weft`. Each adds itself to the command line, with a callback that throws the cause of a failure.
#pragma once

#include <string>
#include <string_view>

namespace CLI {
class App;
}

namespace weft::tool {

void add_doctor(CLI::App& app);
void add_fit(CLI::App& app);
void add_info(CLI::App& app);
void add_nets(CLI::App& app);
void add_sweep(CLI::App& app);

// The one that was installed with us.
std::string mpiexec_path();

// Writes to standard output.
void print(std::string_view utf8);

}  // namespace weft::tool
