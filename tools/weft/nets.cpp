// weft nets: lists the built-in networks, or prints one.
#include <CLI/CLI.hpp>
#include <memory>

#include "platform/text.hpp"
#include "sim/fit/benchmarks.hpp"
#include "sim/network_file.hpp"
#include "sim/quantity.hpp"
#include "tools/weft/commands.hpp"

namespace weft::tool {
namespace {

std::string row(std::string name, std::string latency, std::string bandwidth, const std::string& description) {
  for (std::string* cell : {&name, &latency, &bandwidth})
    cell->resize(std::max<std::size_t>(cell->size() + 1, 12), ' ');
  return text(name, latency, bandwidth, description, '\n');
}

void list_networks() {
  std::string out = row("Name", "Latency", "Bandwidth", "Machine");
  for (const sim::BuiltInNetwork& built_in : sim::built_in_networks()) {
    const sim::Network network = sim::load_network(built_in.name);
    const double bandwidth = sim::predict_bandwidth(network, std::uint64_t{4} << 20);
    out += row(std::string(built_in.name), sim::format_time(sim::from_seconds(sim::predict_latency(network, 0))),
               sim::format_rate(bandwidth, 3), sim::description_of(built_in));
  }
  print(out + "\n`weft nets NAME` prints a network's file, with the origin of each figure.\n");
}

// A user's file is checked too.
void print_network(const std::string& name) {
  const std::string toml = sim::network_text(name);
  sim::parse_network(name, toml);
  print(toml);
}

}  // namespace

void add_nets(CLI::App& app) {
  const auto name = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("nets", "Lists the simulated networks, or prints one with its figures' origins");
  command.add_option("NAME", *name, "A built-in network, or a network file to check");
  command.callback([name] { name->empty() ? list_networks() : print_network(*name); });
}

}  // namespace weft::tool
