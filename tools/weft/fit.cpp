// weft fit: writes the network file that matches benchmark tables.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <memory>

#include "platform/console.hpp"
#include "platform/text_file.hpp"
#include "sim/fit/fitted_file.hpp"
#include "sim/quantity.hpp"
#include "tools/weft/commands.hpp"

namespace weft::tool {
namespace {

struct FitRequest {
  std::vector<std::string> tables;
  std::vector<std::string> node_tables;
  std::string output;
  sim::FitChoices choices;
};

sim::Measurements read_tables(const std::vector<std::string>& names, const std::string& output, std::string& origin) {
  sim::Measurements measurements;
  for (const std::string& name : names) {
    std::error_code ignored;
    if (equivalent(to_path(name), to_path(output), ignored)) {
      throw std::runtime_error(text("-o would overwrite the table '", name, '\''));
    }
    const std::string source = name == "-" ? "standard input" : name;
    measurements.read(source, name == "-" ? read_text(std::cin, source) : read_text_file(name));
    origin += text(origin.empty() ? "" : ", ", source);
  }
  return measurements;
}

// `parse` throws the cause of a bad value.
template <class Value, class Parse>
CLI::Option* add_quantity(CLI::App& command, const std::string& name, Value& value, Parse parse,
                          const std::string& help) {
  const auto read = [name, &value, parse](const std::string& written) {
    try {
      value = parse(written);
    } catch (const std::invalid_argument& cause) {
      throw CLI::ValidationError(name, cause.what());
    }
  };
  return command.add_option_function<std::string>(name, read, help);
}

std::uint64_t parse_short_size(std::string_view written) {
  const std::uint64_t bytes = sim::parse_size(written);
  if (bytes > std::uint64_t{512} << 10)
    throw std::invalid_argument(text('\'', written, "' is over the limit of 512 KiB"));
  return bytes;
}

void add_choices(CLI::App& command, sim::FitChoices& choices) {
  add_quantity(command, "--eager-limit", choices.eager_limit, parse_short_size,
               "The library's, if you know it, as in 8KiB");
  add_quantity(command, "--bandwidth", choices.link_rate, sim::parse_rate,
               "A link's rate, if you know it, as in 10Gbit/s");
  CLI::Option* payload = add_quantity(command, "--frame-payload", choices.frame_payload, parse_short_size,
                                      "The most data in one frame on the wire, as in 1448B");
  CLI::Option* overhead = add_quantity(command, "--frame-overhead", choices.frame_overhead, parse_short_size,
                                       "What each frame adds, as in 90B");
  payload->needs(overhead);
  overhead->needs(payload);
  command.add_flag_function(
      "--remote-dma,!--no-remote-dma", [&choices](std::int64_t votes) { choices.has_remote_dma = votes > 0; },
      "Whether the adapters have it; by default, if the latency is from 0.5 to 10 us");
}

void fit(const FitRequest& request) {
  std::string origin;
  const sim::Measurements network = read_tables(request.tables, request.output, origin);
  const sim::Measurements node = read_tables(request.node_tables, request.output, origin);
  const sim::FittedFile file =
      sim::fit_file(network, request.node_tables.empty() ? nullptr : &node, request.choices, origin);
  if (request.output.empty()) return print(file.toml);
  std::ofstream out(to_path(request.output), std::ios::binary);
  if (!(out << file.toml << std::flush)) throw std::runtime_error(text("cannot write '", request.output, '\''));
  for (const std::string& finding : file.report) print(finding + '\n');
}

}  // namespace

void add_fit(CLI::App& app) {
  const auto request = std::make_shared<FitRequest>();
  CLI::App& command = *app.add_subcommand("fit", "Fits a network to tables that were measured between two ranks");
  command
      .add_option("TABLE", request->tables,
                  "Output of osu_latency, osu_bw or IMB PingPong, or rows of bytes,microseconds; - is standard input")
      ->required();
  command.add_option("-o,--output", request->output, "The network file to write, instead of standard output");
  command.add_option("--node", request->node_tables, "A table that was measured within one node")
      ->allow_extra_args(false);
  add_choices(command, request->choices);
  command.callback([request] { fit(*request); });
}

}  // namespace weft::tool
