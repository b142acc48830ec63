#include "tools/mpiexec/options.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <deque>
#include <iterator>
#include <stdexcept>

#include "bootstrap/journal.hpp"
#include "bootstrap/protocol.hpp"
#include "bootstrap/settings.hpp"
#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/letter_case.hpp"
#include "platform/process.hpp"
#include "platform/suggest.hpp"
#include "platform/text.hpp"
#include "platform/text_file.hpp"
#include "tools/mpiexec/config_file.hpp"
#include "tools/mpiexec/remote_shell.hpp"

namespace weft::launch {
namespace {

constexpr double max_seconds = 1e9;

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw std::invalid_argument(text(parts...));
}

bool is_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

// A part with no -n fills its hosts.
int slots_on(const std::vector<Host>& hosts, std::optional<int> ranks_per_node) {
  std::int64_t slots = 0;
  for (const Host& host : hosts) slots += ranks_per_node.value_or(host.slots.value_or(1));
  return static_cast<int>(std::min<std::int64_t>(slots, max_ranks + 1));
}

void check_size(const Options& options) {
  std::int64_t ranks = 0;
  for (const App& each : options.apps) ranks += each.ranks;
  if (ranks > max_ranks) reject("a job has at most ", max_ranks, " ranks, not ", ranks);
}

// The words not yet read and the result so far. Each public function serves one kind of option.
class Parser {
 public:
  explicit Parser(const std::vector<std::string>& arguments) : words_(arguments.begin(), arguments.end()) {}

  Options parse(int cores);

  std::string value() {
    if (std::optional<std::string> attached = std::exchange(attached_, std::nullopt)) return std::move(*attached);
    if (words_.empty()) reject(option_, " needs a value; see mpiexec --help");
    return take_word();
  }

  std::string filled_value() {
    std::string word = value();
    if (word.empty()) reject(option_, " needs a value; see mpiexec --help");
    return word;
  }

  int count(std::string_view word) const {
    int number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number);
    if (is_number(word) && number >= 1 && number <= max_ranks) return number;
    reject(option_, " takes a number from 1 to ", max_ranks, ", not '", word, "'");
  }

  // NAME VALUE or NAME=VALUE. With `from_environment`, a lone NAME has the value that it has here.
  void add_variable(Variables& variables, bool from_environment) {
    const std::string word = value();
    const std::string name = word.substr(0, word.find('='));
    if (name.empty()) reject(option_, " needs a variable's name, not '", word, "'");
    if (name != word) {
      variables.emplace_back(name, word.substr(name.size() + 1));
    } else if (!from_environment) {
      variables.emplace_back(name, value());
    } else if (const std::optional<std::string> ours = environment_variable(name)) {
      variables.emplace_back(name, *ours);
    }
  }

  void set_timeout() {
    const std::string word = value();
    char* end = nullptr;
    const double seconds = std::strtod(word.c_str(), &end);
    const bool valid = *end == '\0' && seconds > 0 && seconds <= max_seconds;
    if (!valid) reject(option_, " takes a positive number of seconds, not '", word, "'");
    options.timeout = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
    options.variables.emplace_back(control::timed_variable, "1");
  }

  void set_binding() {
    const std::string word = value();
    if (word != "none" && word != "core" && word != "hwthread") {
      reject(option_, " takes none|core|hwthread, not '", word, "'");
    }
    options.binding = word == "none" ? Binding::none : word == "core" ? Binding::core : Binding::hwthread;
  }

  void set_sim_host() {
    const std::string word = value();
    if (word != "auto" && word != "process" && word != "fiber") {
      reject(option_, " takes auto|process|fiber, not '", word, "'");
    }
    options.sim_host = word == "auto" ? SimHost::automatic : word == "process" ? SimHost::process : SimHost::fiber;
  }

  void set_seed() {
    const std::string word = value();
    const std::errc error = std::from_chars(word.data(), word.data() + word.size(), options.seed.emplace()).ec;
    if (!is_number(word) || error != std::errc()) reject(option_, " takes a whole number from 0 up, not '", word, "'");
  }

  void record_to(std::optional<std::string>& file) {
    const bool is_attached = attached_.has_value();
    file = filled_value();
    if (!is_attached && file->starts_with('-')) reject(option_, " needs a file's name, not '", *file, "'");
    options.variables.emplace_back(journal::variable, "1");
  }

  void set_device() {
    const std::string word = value();
    check_choice(Setting::device, word, option_);
    options.device = word;
  }

  void set_check() {
    const std::string word = std::exchange(attached_, std::nullopt).value_or("on");
    check_choice(Setting::check, word, option_);
    options.variables.emplace_back(name_of(Setting::check), word);
  }

  // "a,b:2", or MS-MPI's "2 a 1 b 1", in which each host's count may be left out.
  void add_hosts() {
    const std::string word = filled_value();
    if (!is_number(word)) {
      for (const std::string& entry : split(word, ',')) app.hosts.push_back(host_in(entry));
      if (app.hosts.empty() || std::ranges::count(app.hosts, 0, &Host::slots) != 0) {
        reject(option_, " needs hosts with a rank or more each, not '", word, "'");
      }
      return;
    }
    for (int hosts = count(word); hosts > 0; --hosts) {
      Host& host = app.hosts.emplace_back(host_in(value()));
      if (!words_.empty() && is_number(words_.front())) host.slots = count(value());
    }
  }

  void add_hosts_from(decltype(hosts_in_file) reader) {
    const std::string file = value();
    std::ranges::move(reader(read_text_file(file), file), std::back_inserter(app.hosts));
  }

  void set(Setting setting) { options.variables.emplace_back(name_of(setting), filled_value()); }

  void set_ports() {
    set(Setting::ports);
    ports_in(options.variables.back().second, option_);
  }

  // "-" keeps the ticket out of the list of processes.
  void set_ticket() {
    options.ticket = filled_value();
    if (options.ticket != "-") return;
    std::string line(1024, '\0');
    line.resize(read_input(line));
    options.ticket = line.substr(0, line.find_first_of(" \r\n"));
  }

  void include_file() {
    if (std::exchange(included_, true)) reject(option_, " can be given only once");
    const std::vector<std::string> words = read_config_file(value());
    words_.insert(words_.begin(), words.begin(), words.end());
  }

  [[noreturn]] void refuse(std::string_view why) const { reject(option_, " is not supported: ", why); }

  Options options;
  App app;
  std::string default_directory;
  std::string default_prefix;
  bool is_for_doctor = false;
  bool is_local_only = false;

 private:
  std::string take_word() {
    std::string word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  bool parse_option();
  void parse_app();
  void complete_hosts();
  void check_hosts() const;
  void check_combinations() const;

  std::deque<std::string> words_;
  std::string option_;                   // as typed
  std::optional<std::string> attached_;  // the value in --option=value
  bool included_ = false;
};

struct Option {
  std::string_view spellings;  // separated by spaces; the number of dashes is free
  std::string_view operands;
  std::string_view help;  // empty for those that --help leaves out
  void (*apply)(Parser&);
};

constexpr Option known_options[] = {
    {"-n -np", "N", "Start N ranks (default: one for each core)", [](Parser& p) { p.app.ranks = p.count(p.value()); }},
    {"-wdir -wd", "DIR", "Run this program in DIR", [](Parser& p) { p.app.directory = p.value(); }},
    {"-gwdir", "DIR", "Run every program in DIR", [](Parser& p) { p.default_directory = p.value(); }},
    {"-path", "DIRS", "Look for this program in DIRS first", [](Parser& p) { p.app.search_path = p.value(); }},
    {"-configfile", "FILE", "Read one program and its options from each line of FILE",
     [](Parser& p) { p.include_file(); }},
    {"-env", "NAME VALUE", "Set a variable for this program",
     [](Parser& p) { p.add_variable(p.app.variables, false); }},
    {"-genv", "NAME VALUE", "Set a variable for every program",
     [](Parser& p) { p.add_variable(p.options.variables, false); }},
    {"-x", "NAME[=VALUE]", "The same; a lone NAME takes its value to other hosts",
     [](Parser& p) { p.add_variable(p.options.variables, true); }},
    {"-l -lines -prepend-rank", "", "Start each line of output with [RANK]",
     [](Parser& p) { p.options.labels = Labels::rank; }},
    {"--tag-output", "",
     "Start each line of output with [1,RANK]<STREAM>:", [](Parser& p) { p.options.labels = Labels::rank_and_stream; }},
    {"--timeout", "SECONDS", "End the job after this long, with status 124", [](Parser& p) { p.set_timeout(); }},
    {"--bind-to", "none|core|hwthread", "Pin each rank (default: none)", [](Parser& p) { p.set_binding(); }},
    {"-host -hosts -H", "HOST[:N],...", "Hosts to run on, with N ranks each", [](Parser& p) { p.add_hosts(); }},
    {"-hostfile -machinefile -f", "FILE", "The same, one on each line",
     [](Parser& p) { p.add_hosts_from(hosts_in_file); }},
    {"--procgroup -p4pg", "FILE", "Hosts and programs, as for WMPI and p4",
     [](Parser& p) { p.add_hosts_from(hosts_in_process_group); }},
    {"--prefix", "DIR", "Where Weft is installed on other hosts (default: as here)",
     [](Parser& p) { p.default_prefix = p.filled_value(); }},
    {"--ssh", "COMMAND", "Reach other hosts with this instead of ssh", [](Parser& p) { p.set(Setting::ssh); }},
    {"--interface -iface", "NAME|SUBNET,...", "Listen for other hosts only there",
     [](Parser& p) { p.set(Setting::interfaces); }},
    {"--ports", "FIRST-LAST", "Listen for other hosts only on these ports", [](Parser& p) { p.set_ports(); }},
    {"--invite", "N", "Wait for N more machines to join with a ticket",
     [](Parser& p) { p.options.invited = p.count(p.value()); }},
    {"--join", "TICKET", "Run this program as part of the job that showed TICKET", [](Parser& p) { p.set_ticket(); }},
    {"-ppn -npernode", "N", "Ranks on each node, real or simulated",
     [](Parser& p) { p.options.ranks_per_node = p.count(p.value()); }},
    {"--device", "shm|tcp", "Use only this device between ranks", [](Parser& p) { p.set_device(); }},
    {"--check", "", "Check how the program uses MPI; --check=all also lists what may be harmless",
     [](Parser& p) { p.set_check(); }},
    {"--net", "NAME|FILE[,key=value]", "Run on a simulated network", [](Parser& p) { p.options.net = p.value(); }},
    {"--compute", "measured[:SPEEDUP]|off", "Whether computing advances simulated time (default: measured)",
     [](Parser& p) { p.options.compute = p.value(); }},
    {"--sim-host", "auto|process|fiber", "How simulated ranks are run (default: auto)",
     [](Parser& p) { p.set_sim_host(); }},
    {"--jitter", "TIME", "Delay each simulated packet by up to TIME",
     [](Parser& p) { p.options.jitter = p.filled_value(); }},
    {"--seed", "N", "Choose those delays (default: 0)", [](Parser& p) { p.set_seed(); }},
    {"--event-log", "FILE", "Write each simulated packet's arrival to FILE",
     [](Parser& p) { p.options.event_log = p.filled_value(); }},
    {"--summary", "", "Sum up a simulated run even if standard error is no terminal",
     [](Parser& p) { p.options.summary = true; }},
    {"--summary-file", "FILE", "Write the summary's figures to FILE, for scripts",
     [](Parser& p) { p.options.summary_file = p.filled_value(); }},
    {"--report", "FILE.html", "Write a page about the run", [](Parser& p) { p.record_to(p.options.report); }},
    {"--trace", "FILE.json", "Write a trace for Perfetto", [](Parser& p) { p.record_to(p.options.trace); }},
    {"--max-events", "N", "Let these two keep N events one by one (default: 2000000)",
     [](Parser& p) { p.options.most_events = p.count(p.value()); }},
    {"--help -h -?", "", "Show this text", [](Parser& p) { p.options.action = Action::help; }},
    {"--version -V", "", "Show the version", [](Parser& p) { p.options.action = Action::version; }},
    {control::serve_option, "", "",
     [](Parser& p) {
       p.options.action = Action::serve;
       p.options.served_process = std::stoll(p.value());
     }},
    {agent_option, "", "", [](Parser& p) { p.options.action = Action::agent; }},
    {"--doctor", "", "", [](Parser& p) { p.is_for_doctor = true; }},

    // Other launchers need these to do what this one does anyway.
    {"--oversubscribe --allow-run-as-root --use-hwthread-cpus --quiet -q -envall -genvall -localroot "
     "-noprompt",
     "", "", [](Parser&) {}},
    {"-localonly", "", "", [](Parser& p) { p.is_local_only = true; }},
    {"-affinity", "", "", [](Parser& p) { p.options.binding = Binding::core; }},
    {"--abi -soft -arch -file", "", "", [](Parser& p) { p.refuse("this version does not have it"); }},
    {"--mca --map-by --rank-by", "", "", [](Parser& p) { p.refuse("it is Open MPI's; see mpiexec --help"); }},
};

std::string_view without_prefix(std::string_view option) { return option.substr(option.starts_with("--") ? 2 : 1); }

const Option* find_option(std::string_view typed) {
  for (const Option& option : known_options) {
    for (const std::string& spelling : split(option.spellings, ' ')) {
      if (without_prefix(spelling) == without_prefix(typed)) return &option;
    }
  }
  return nullptr;
}

[[noreturn]] void reject_unknown(std::string_view typed) {
  std::vector<std::string> spellings;
  for (const Option& option : known_options) {
    for (std::string& spelling : split(option.spellings, ' ')) spellings.push_back(std::move(spelling));
  }
  const std::string nearest = nearest_name(typed, spellings);
  reject("unknown option '", typed, "'; ",
         nearest.empty() ? "see mpiexec --help" : text("did you mean '", nearest, "'?"));
}

// Returns false where the options end.
bool Parser::parse_option() {
  if (words_.empty()) return false;
  const std::string word = words_.front();
  if (word == "--") {
    words_.pop_front();
    return false;
  }
  const bool dashed = word.starts_with('-');
  if (!dashed && !(conventions.slash_starts_options && word.starts_with('/'))) return false;
  option_ = word.substr(0, word.find('='));
  const Option* option = find_option(option_);
  if (option == nullptr && !dashed && word.find_first_of("/\\.", 1) != std::string::npos) return false;  // a path
  if (option == nullptr) reject_unknown(option_);
  words_.pop_front();
  if (option_ != word) attached_ = word.substr(option_.size() + 1);
  option->apply(*this);
  if (attached_) reject(option_, " takes no value");
  return options.action == Action::run;
}

void Parser::parse_app() {
  while (parse_option()) {
  }
  if (options.action != Action::run) return;
  while (!words_.empty() && words_.front() != ":") app.arguments.push_back(take_word());
  const auto has_program = [](const Host& host) { return !host.program.empty(); };
  const bool needs_none = is_for_doctor || (!app.hosts.empty() && std::ranges::all_of(app.hosts, has_program));
  if (app.arguments.empty() && !needs_none) reject("no program to run; try: mpiexec -n 4 ./program");
  if (app.arguments.empty()) app.arguments.emplace_back();
  options.apps.push_back(std::exchange(app, {}));
}

void Parser::complete_hosts() {
  const bool may_use_slurm = !options.net && !options.ticket && !is_local_only;
  const std::vector<Host> allocated = may_use_slurm ? allocated_hosts() : std::vector<Host>();
  for (App& each : options.apps) {
    const bool has_own = !each.hosts.empty();
    if (!has_own && &each == &options.apps.front()) each.hosts = allocated;
    if (each.ranks == 0 && !each.hosts.empty() && (has_own || options.apps.size() == 1)) {
      each.ranks = slots_on(each.hosts, options.ranks_per_node);
    }
    for (Host& host : each.hosts) {
      if (host.prefix.empty()) host.prefix = default_prefix;
      const auto node =
          std::ranges::find(allocated, lower_case(host.name), [](const Host& one) { return lower_case(one.name); });
      host.is_allocated = node != allocated.end();
      if (host.is_allocated) host.name = node->name;
    }
  }
}

void Parser::check_hosts() const {
  const auto is_special = [](const Host& host) { return !host.program.empty() || !host.directory.empty(); };
  bool has_others = options.invited != 0;
  for (const App& each : options.apps) {
    has_others = has_others || !std::ranges::all_of(each.hosts, is_this_machine);
    if (options.net && std::ranges::any_of(each.hosts, is_special))
      reject("--net takes no program or folder for a host");
  }
  const std::pair<const char*, bool> for_one_machine[] = {{"--net", options.net.has_value()},
                                                          {"--join", options.ticket.has_value()},
                                                          {"--report", options.report.has_value()},
                                                          {"--trace", options.trace.has_value()},
                                                          {"-localonly", is_local_only}};
  for (const auto& [option, is_given] : for_one_machine) {
    if (is_given && has_others) reject(option, " cannot be used with other hosts or --invite");
  }
  if (options.ticket && (options.net || options.device || options.timeout || options.report || options.trace)) {
    reject(
        "with --join, the mpiexec that invites chooses --device and --timeout, and there is no --net, --report or "
        "--trace");
  }
}

void Parser::check_combinations() const {
  check_hosts();
  if (options.net && options.device) reject("--net and --device exclude each other");
  const std::pair<const char*, bool> for_simulation[] = {{"--compute", options.compute.has_value()},
                                                         {"--sim-host", options.sim_host.has_value()},
                                                         {"--jitter", options.jitter.has_value()},
                                                         {"--seed", options.seed.has_value()},
                                                         {"--event-log", options.event_log.has_value()},
                                                         {"--summary", options.summary},
                                                         {"--summary-file", options.summary_file.has_value()}};
  for (const auto& [option, is_given] : for_simulation) {
    if (is_given && !options.net) reject(option, " needs --net");
  }
  if (options.most_events && !options.report && !options.trace) reject("--max-events needs --report or --trace");
  check_size(options);
}

Options Parser::parse(int cores) {
  for (parse_app(); options.action == Action::run && !words_.empty(); parse_app()) words_.pop_front();
  if (options.action == Action::run) complete_hosts();
  for (App& each : options.apps) {
    if (each.ranks == 0) each.ranks = options.apps.size() == 1 ? options.ranks_per_node.value_or(cores) : 1;
    if (each.directory.empty()) each.directory = default_directory;
  }
  if (options.action == Action::run) check_combinations();
  if (options.action == Action::run && is_for_doctor) options.action = Action::doctor;
  return std::move(options);
}

}  // namespace

int Options::size() const {
  int ranks = 0;
  for (const App& app : apps) ranks += app.ranks;
  return ranks;
}

Options parse_options(const std::vector<std::string>& arguments, int cores) { return Parser(arguments).parse(cores); }

Options options_for(const SpawnRequest& request, const Options& launch) {
  Options options;
  options.variables = launch.variables;
  options.origin = request.origin;
  options.labels = launch.labels;
  options.device = launch.device;
  for (const SpawnRequest::Program& program : request.programs) {
    if (!program.host.empty() && !is_this_machine({.name = program.host})) {
      reject("cannot run on '", program.host, "': a job is spawned on this machine only");
    }
    const std::string directory = program.directory.empty() ? "." : program.directory;
    options.apps.push_back({program.ranks, program.arguments, directory, program.search_path, {}});
  }
  check_size(options);
  return options;
}

std::optional<std::string> variable_in(const Variables& variables, const std::string& name) {
  const auto found = std::find_if(variables.rbegin(), variables.rend(), [&](auto& set) { return set.first == name; });
  return found != variables.rend() ? found->second : environment_variable(name);
}

std::string setting_in(const Options& options, Setting setting) {
  return value_of(setting, variable_in(options.variables, name_of(setting)));
}

int count_set_in(const Options& options, Setting setting) {
  return count_in(setting_in(options, setting), name_of(setting));
}

std::string help_text() {
  constexpr std::size_t help_column = 36;
  std::string help = "Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n\n";
  for (const Option& option : known_options) {
    if (option.help.empty()) continue;
    std::string line = text("  ", option.spellings, ' ', option.operands);
    line.resize(std::max(line.size() + 1, help_column), ' ');
    help += text(line, option.help, '\n');
  }
  return help;
}

}  // namespace weft::launch
