// weft sweep: runs one program on several simulated networks at several rank counts.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <stdexcept>

#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"
#include "sim/network_file.hpp"
#include "sim/quantity.hpp"
#include "tools/weft/commands.hpp"
#include "tools/weft/sweep_report.hpp"

namespace weft::tool {
namespace {

constexpr std::size_t most_shown_bytes = 4000;  // of a failed run's output

struct PassedOption {
  const char* name;
  const char* operand;
  const char* help;
};

constexpr PassedOption passed_options[] = {
    {"--ppn", "N", "Ranks on each node"},
    {"--compute", "measured[:SPEEDUP]|off", "Whether computing advances simulated time"},
    {"--sim-host", "auto|process|fiber", "How the ranks are hosted"},
    {"--jitter", "TIME", "Seeded delays of packets"},
    {"--seed", "N", "The seed of those delays"},
    {"--timeout", "SECONDS", "The real time that each run may take"},
};

struct Order {
  std::vector<std::string> networks;
  std::vector<std::string> ranks;
  std::map<std::string, std::string> passed;
  std::string csv = "sweep.csv";
  std::string svg = "sweep.svg";
  bool shows_output = false;
  std::vector<std::string> program;
};

std::string joined(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += text(line.empty() ? "" : " ", word);
  return line;
}

// A comma also comes before each setting of a network, and may lie inside a setting's value.
std::vector<std::string> networks_in(const std::vector<std::string>& lists) {
  std::vector<std::string> networks;
  for (const std::string& list : lists) {
    const std::size_t earlier = networks.size();
    for (const std::string& part : split(list, ',')) {
      const bool follows = networks.size() > earlier;
      const bool is_in_brackets =
          follows && std::ranges::count(networks.back(), '[') > std::ranges::count(networks.back(), ']');
      if (is_in_brackets || (follows && part.find('=') != std::string::npos)) {
        networks.back() += ',' + part;
      } else {
        networks.push_back(CLI::detail::trim_copy(part));
      }
    }
  }
  if (networks.empty()) throw CLI::ValidationError("--net names no network");
  return networks;
}

std::vector<int> rank_counts_in(const std::vector<std::string>& lists) {
  std::vector<int> counts;
  for (const std::string& list : lists) {
    for (const std::string& part : split(list, ',')) {
      const double count = sim::parse_number(CLI::detail::trim_copy(part)).value_or(0);
      if (count < 1 || count > 1e9 || count != static_cast<int>(count)) {
        throw CLI::ValidationError(text("-n takes rank counts such as 1,2,4, but not '", part, '\''));
      }
      counts.push_back(static_cast<int>(count));
    }
  }
  if (counts.empty()) throw CLI::ValidationError("-n names no rank count");
  std::ranges::sort(counts);
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  return counts;
}

// Beside the CSV, which is known to be writable, and not in a folder that other users share.
class SummaryFile {
 public:
  explicit SummaryFile(const std::string& beside) : name_(text(beside, '.', process_id(), ".tmp")) {}
  SummaryFile(const SummaryFile&) = delete;
  SummaryFile& operator=(const SummaryFile&) = delete;
  ~SummaryFile() {
    std::error_code ignored;
    std::filesystem::remove(to_path(name_), ignored);
  }

  const std::string& name() const { return name_; }

  std::optional<Sweep::Run> read() const {
    std::ifstream file(to_path(name_));
    std::map<std::string, double> values;
    for (std::string line; std::getline(file, line);) {
      const std::vector<std::string> words = split(CLI::detail::trim_copy(line), ' ');
      if (words.size() == 2) values[words[0]] = sim::parse_number(words[1]).value_or(0);
    }
    if (!values.contains("seconds")) return std::nullopt;
    return Sweep::Run{values["seconds"], values["computing"], values["communicating"], values["waiting"]};
  }

 private:
  std::string name_;
};

std::optional<Sweep::Run> run_once(const Order& order, const std::string& network, int ranks) {
  const SummaryFile summary(order.csv);
  std::vector<std::string> command = {mpiexec_path(), "--net",          network,       "-n",
                                      text(ranks),    "--summary-file", summary.name()};
  for (const auto& [option, value] : order.passed) {
    if (!value.empty()) command.insert(command.end(), {option, value});
  }
  command.emplace_back("--");
  command.insert(command.end(), order.program.begin(), order.program.end());

  std::string output;
  const int status = run_program(command, order.shows_output ? nullptr : &output);
  const std::optional<Sweep::Run> run = summary.read();
  if (status == 0 && run) return run;
  report(text("the run with -n ", ranks, " on ", network,
              status == 0 ? " never started MPI" : text(" ended with status ", status)));
  std::ignore = write_all(Stream::err, output.substr(output.size() - std::min(output.size(), most_shown_bytes)));
  return std::nullopt;
}

void save(const std::string& name, const std::string& contents) {
  std::ofstream file(to_path(name), std::ios::binary);
  file << contents << std::flush;
  if (!file) throw std::runtime_error(text("cannot write '", name, '\''));
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& name) {
    return weakly_canonical(absolute(to_path(name), ignored), ignored);
  };
  const std::filesystem::path path = resolved(one);
  return (!path.empty() && path == resolved(other)) || equivalent(to_path(one), to_path(other), ignored);
}

void sweep(const Order& order) {
  if (is_same_file(order.csv, order.svg)) {
    throw CLI::ValidationError(text("--csv and --svg both name the file '", order.csv, '\''));
  }
  Sweep sweep{.title = joined(order.program), .ranks = rank_counts_in(order.ranks), .series = {}};
  for (const std::string& network : networks_in(order.networks)) {
    sim::load_network(network);
    sweep.series.push_back({network, {}});
  }
  // Also before the first run and after each, so that a bad name shows at once and an interrupted sweep is not lost.
  const auto save_all = [&] {
    save(order.csv, to_csv(sweep));
    save(order.svg, to_svg(sweep));
  };
  save_all();
  print(table_heading(sweep));
  int failures = 0;
  for (Sweep::Series& series : sweep.series) {
    for (const int ranks : sweep.ranks) {
      if (!series.runs.emplace_back(run_once(order, series.network, ranks))) ++failures;
      print(table_row(sweep, series, series.runs.size() - 1));
      save_all();
    }
  }
  report(text("wrote ", order.csv, " and ", order.svg));
  if (failures > 0) {
    throw std::runtime_error(text(failures, " of ", sweep.series.size() * sweep.ranks.size(), " runs failed"));
  }
}

}  // namespace

void add_sweep(CLI::App& app) {
  const auto order = std::make_shared<Order>();
  CLI::App& command = *app.add_subcommand("sweep", "Tabulates and plots how a program scales on simulated networks");
  command.add_option("--net", order->networks, "The networks, each with any settings: cs2,atm,latency=50us")
      ->type_name("NET,...")
      ->allow_extra_args(false)
      ->required();
  command.add_option("-n,--np", order->ranks, "The rank counts")
      ->type_name("N,...")
      ->allow_extra_args(false)
      ->required();
  for (const PassedOption& option : passed_options) {
    command.add_option(option.name, order->passed[option.name], option.help)->type_name(option.operand);
  }
  command.add_option("--csv", order->csv, "Where the table goes")->type_name("FILE")->capture_default_str();
  command.add_option("--svg", order->svg, "Where the plot goes")->type_name("FILE")->capture_default_str();
  command.add_flag("--show-output", order->shows_output, "Show the program's output even if it succeeds");
  command.add_option("program", order->program, "The program and its arguments, after --")->required();
  command.callback([order] { sweep(*order); });
}

}  // namespace weft::tool
