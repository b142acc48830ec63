#include "sim/fit/fitted_file.hpp"

#include <algorithm>
#include <cmath>

#include "platform/places.hpp"
#include "platform/text.hpp"
#include "sim/fit/benchmarks.hpp"
#include "sim/network_file.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {
namespace {

// A table that is faster was measured within a node, and so serves for that too.
constexpr Time fastest_network = std::chrono::nanoseconds(500);

std::string quoted(const std::string& value) { return text('"', value, '"'); }

std::string exact_size(std::uint64_t bytes) {
  const bool is_round = format_size(bytes).find('.') == std::string::npos && parse_size(format_size(bytes)) == bytes;
  return quoted(is_round ? format_size(bytes) : text(bytes, " B"));
}

std::string line(std::string_view key, const std::string& value) { return text(key, " = ", value, '\n'); }

std::string line(std::string_view key, const Curve& curve) {
  if (curve.points().size() <= 1) return line(key, quoted(format_time(curve.at(0))));
  std::string list = "[\n";
  for (const Curve::Point& point : curve.points()) {
    list += text("  [", exact_size(point.bytes), ", ", quoted(format_time(point.time)), "],\n");
  }
  return line(key, list + ']');
}

std::string lines_of(const Path& path, const Measurements& measured) {
  const bool has_latency = !measured.latency().empty();
  const bool has_bandwidth = !measured.bandwidth().empty();
  std::string out =
      text("# The rate of a link, and MPI's header.\n", line("bandwidth", quoted(format_rate(path.bandwidth))),
           line("framing", exact_size(path.framing)));
  if (path.frame_payload != 0) {
    out +=
        line("frame_payload", exact_size(path.frame_payload)) + line("frame_overhead", exact_size(path.frame_overhead));
  }
  out +=
      text(has_bandwidth
               ? "\n# From the rate of short messages. That both ends are alike, and the cost of a byte, are assumed.\n"
               : "\n# Assumed, as no bandwidth table gave the rate of short messages.\n",
           line("send_overhead", path.send_overhead), line("receive_overhead", path.receive_overhead));
  if (!path.gap.points().empty()) out += line("gap", path.gap);
  out += text(has_latency ? "\n# The measured latency, less the overheads and the time on the wire.\n"
                          : "\n# Assumed, as there was no latency table.\n",
              line("latency", path.latency));
  if (!path.stream_delay.points().empty()) {
    out += text("\n# What long messages take beyond that.\n", line("stream_delay", path.stream_delay));
  }
  return out;
}

std::string lines_of_adapter(const Network& network) {
  if (!network.remote_dma.present) return "";
  const std::string overhead = line("overhead", quoted(format_time(network.remote_dma.overhead)));
  return text("\n# The overheads are assumed. The latency is what long messages take beyond their time on the wire.\n",
              "[remote_dma]\n", overhead, line("latency", network.remote_dma.latency), "\n[atomics]\n", overhead);
}

std::string percent(double share) {
  const long long tenths = std::llround(1000 * std::min(share, 1e6));
  return text(tenths / 10, '.', tenths % 10, '%');
}

void report_on(const Network& network, const Measurements& measured, std::string_view where,
               std::vector<std::string>& report) {
  const auto add = [&](std::string_view what, const Series& series, auto predict) {
    if (series.empty()) return;
    const Misfit misfit = misfit_of(network, series, predict);
    report.push_back(text(what, where, ", ", series.size(), " sizes: off by ", percent(misfit.mean), " on average and ",
                          percent(misfit.worst), " at worst (", format_size(misfit.worst_size), ')'));
  };
  add("Latency", measured.latency(), predict_latency);
  add("Bandwidth", measured.bandwidth(), predict_bandwidth);
  if (measured.latency().empty())
    report.push_back(text("Latency", where, " is only assumed: add a table of osu_latency"));
}

}  // namespace

FittedFile fit_file(const Measurements& between_nodes, const Measurements* within_node, const FitChoices& choices,
                    const std::string& origin) {
  FittedFile file;
  const Network network = fit_network(between_nodes.latency(), between_nodes.bandwidth(), choices);
  report_on(network, between_nodes, "", file.report);
  std::string body = text("# Chosen for the fit.\n", line("eager_limit", exact_size(network.eager_limit)),
                          line("packet_size", exact_size(network.packet_size)), '\n',
                          lines_of(network.between_nodes, between_nodes), lines_of_adapter(network));

  if (within_node == nullptr && network.between_nodes.one_way(0) < fastest_network) within_node = &between_nodes;
  if (within_node != nullptr) {
    const Network node = fit_network(within_node->latency(), within_node->bandwidth(), {false, network.eager_limit});
    report_on(node, *within_node, " within a node", file.report);
    body += text("\n[node]\n", lines_of(node.between_nodes, *within_node));
  }

  std::string comment = text("Fitted by `weft fit` to ", origin);
  comment = printable(comment);
  file.toml = text("version = ", format_version, "\n\n# ", comment, '\n');
  for (const std::string& finding : file.report) file.toml += text("# ", finding, '\n');
  file.toml += text("\n# Two ranks show nothing of the topology.\ntopology = \"switch\"\n\n", body);
  // Figures at the edge of the format's limits must not give a file that is refused later.
  parse_network("the fitted network", file.toml);
  return file;
}

}  // namespace weft::sim
