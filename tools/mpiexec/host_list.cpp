#include "tools/mpiexec/host_list.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <span>
#include <stdexcept>

#include "bootstrap/protocol.hpp"
#include "platform/environment.hpp"
#include "platform/interfaces.hpp"
#include "platform/letter_case.hpp"
#include "platform/process.hpp"
#include "platform/suggest.hpp"
#include "platform/text.hpp"
#include "tools/mpiexec/config_file.hpp"

namespace weft::launch {
namespace {

using Words = std::vector<std::string>;

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  throw std::invalid_argument(text(parts...));
}

bool has_only(std::string_view word, std::string_view letters) {
  return !word.empty() && lower_case(word).find_first_not_of(letters) == std::string_view::npos;
}

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), lower_case(word)) != 0;
}

int number_in(std::string_view word, int most, std::string_view what) {
  int number = -1;
  const char* const end = word.data() + word.size();
  if (std::from_chars(word.data(), end, number).ptr == end && number >= 0 && number <= most) return number;
  reject("'", word, "' is not ", what);
}

void set_slots(Host& host, std::string_view word) {
  const int slots = number_in(word, max_ranks, "a number of ranks");
  if (host.slots) reject("'", host.name, "' has two numbers of ranks");
  host.slots = slots;
}

// It goes on ssh's command line, where it must not pass for an option.
void set_login(Host& host, std::string_view login) {
  if (login.empty() || login[0] == '-') reject("'", login, "' is not a user's name");
  host.login = login;
}

void set_shell(Host& host, std::string_view name) {
  if (!is_among(name, "posix cmd powershell")) reject("shell takes posix|cmd|powershell, not '", name, "'");
  host.shell = is_among(name, "posix") ? Shell::posix : is_among(name, "cmd") ? Shell::cmd : Shell::powershell;
}

struct Key {
  std::string_view spellings;
  void (*apply)(Host&, std::string_view value);
};

constexpr Key keys[] = {
    {"slots cpu count", set_slots},
    {"user username login", set_login},
    {"port", [](Host& host, std::string_view value) { host.ssh_port = number_in(value, 65535, "a port"); }},
    {"prefix", [](Host& host, std::string_view value) { host.prefix = value; }},
    {"shell", set_shell},
    {"program", [](Host& host, std::string_view value) { host.program = value; }},
    {"wdir", [](Host& host, std::string_view value) { host.directory = value; }},
    {"interface", [](Host& host, std::string_view value) { host.interfaces = value; }},
    // Open MPI's limit on oversubscription, which is always allowed here.
    {"max_slots max-slots", [](Host&, std::string_view value) { number_in(value, max_ranks, "a number of ranks"); }},
};

void set_key(Host& host, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  Words known;
  for (const Key& key : keys) {
    if (is_among(name, key.spellings)) return key.apply(host, word.substr(name.size() + 1));
    known.push_back(split(key.spellings, ' ').front());
  }
  reject("unknown key '", name, "'; ", suggest(name, known));
}

// People put blanks around '=' and ':'.
Words joined_at_signs(const Words& words) {
  Words joined;
  for (const std::string& word : words) {
    if (word.empty()) continue;
    const bool ends_in_sign =
        !joined.empty() &&
        (joined.back().ends_with('=') ||
         (joined.size() == 1 && std::ranges::count(joined[0], ':') == 1 && joined[0].ends_with(':')));
    if (ends_in_sign || (!joined.empty() && (word[0] == '=' || word[0] == ':'))) {
      joined.back() += word;
    } else {
      joined.push_back(word);
    }
  }
  return joined;
}

// As a spreadsheet's first row has it.
bool is_heading(const Words& words) {
  return words.size() > 1 && is_among(words[0], "host hosts hostname name node nodes machine machines") &&
         is_among(words[1], "slots ranks count cores cpus processes procs n");
}

// `set_column(host, 1, word)` takes the first word after the name that has no key, and so on.
std::vector<Host> read_hosts(std::string_view content, std::string_view file,
                             const std::function<void(Host&, int column, const std::string&)>& set_column) {
  std::vector<Host> hosts;
  for (int number = 1; !content.empty(); ++number) {
    const std::string_view line = content.substr(0, content.find_first_of("\r\n"));
    content.remove_prefix(line.size());
    content.remove_prefix(content.starts_with("\r\n") ? 2 : std::min<std::size_t>(content.size(), 1));
    try {
      const Words words = joined_at_signs(words_in(line, " \t,;"));
      if (words.empty() || (hosts.empty() && is_heading(words))) continue;
      Host& host = hosts.emplace_back(host_in(words[0]));
      int column = 0;
      for (const std::string& word : std::span(words).subspan(1)) {
        const std::size_t equals = word.find('=');
        const bool has_key = equals != std::string::npos && word.find_first_of("/\\") > equals;
        has_key ? set_key(host, word) : set_column(host, ++column, word);
      }
    } catch (const std::invalid_argument& fault) {
      reject(file, ':', number, ": ", fault.what());
    }
  }
  std::erase_if(hosts, [](const Host& host) { return host.slots == 0; });
  if (hosts.empty()) reject(file, " names no host to run on");
  return hosts;
}

}  // namespace

Host host_in(std::string_view entry) {
  Host host;
  std::string_view name = entry;
  if (const std::size_t at = name.rfind('@'); at != std::string_view::npos) {
    set_login(host, name.substr(0, at));
    name.remove_prefix(at + 1);
  }
  const std::size_t colon = name.rfind(':');
  if (colon != std::string_view::npos && (colon == name.find(':') || name[colon - 1] == ']')) {
    set_slots(host, name.substr(colon + 1));
    name = name.substr(0, colon);
  }
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  if (!has_only(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_:%") || has_only(name, "0123456789") || name[0] == '-') {
    reject("'", entry, "' is not a host's name");
  }
  host.name = name;
  return host;
}

std::vector<Host> hosts_in_file(std::string_view content, std::string_view file) {
  return read_hosts(content, file, [](Host& host, int /*column*/, const std::string& word) { set_slots(host, word); });
}

// `local N` does not count the first rank, which in p4 was the program that read the file.
std::vector<Host> hosts_in_process_group(std::string_view content, std::string_view file) {
  std::vector<Host> hosts = read_hosts(content, file, [](Host& host, int column, const std::string& word) {
    if (column > 3) reject("'", word, "' is one word too many; a path with blanks needs quotation marks");
    if (column == 3) set_login(host, word);
    if (column == 2) host.program = word;
    if (column != 1) return;
    set_slots(host, word);
    if (is_among(host.name, "local")) host.slots = host.slots.value_or(0) + 1;
  });
  for (Host& host : hosts) {
    if (is_among(host.name, "local")) host.name = "localhost";
    host.slots = host.slots.value_or(1);
  }
  return hosts;
}

bool is_this_machine(const Host& host) {
  const std::string name = lower_case(host.name);
  const std::string ours = lower_case(host_name());
  if (host.ssh_port != 0) return false;  // as of a virtual machine
  if (is_among(name, "localhost 127.0.0.1 ::1") || name == ours || name == ours.substr(0, ours.find('.'))) return true;
  return has_only(name, "0123456789abcdef.:") &&
         std::ranges::count(interface_addresses(), name, &InterfaceAddress::address) != 0;
}

std::vector<int> slurm_counts(std::string_view written) {
  std::vector<int> counts;
  for (const std::string& entry : split(written, ',')) {
    const std::size_t times = entry.find("(x");
    const int count = number_in(entry.substr(0, times), max_ranks, "a number of Slurm's tasks");
    const std::string nodes = times == std::string::npos ? "1" : entry.substr(times + 2, entry.size() - times - 3);
    counts.insert(counts.end(), number_in(nodes, 1 << 20, "a number of Slurm's nodes"), count);
  }
  return counts;
}

std::vector<Host> allocated_hosts() {
  const std::optional<std::string> list = environment_variable("SLURM_JOB_NODELIST");
  const std::optional<std::string> tasks = environment_variable("SLURM_TASKS_PER_NODE");
  // An mpiexec that is one of many tasks or ranks has only its own node.
  const bool is_one_of_many =
      environment_variable("SLURM_STEP_NUM_TASKS").value_or("1") != "1" || environment_variable(control::rank_variable);
  if (!list || !tasks || is_one_of_many) return {};
  std::string names = *list;
  if (list->find('[') != std::string::npos) {
    names.clear();
    if (run_program({"scontrol", "show", "hostnames", *list}, &names) != 0) reject("scontrol failed: ", names);
    std::ranges::replace(names, '\n', ',');
  }
  const std::vector<int> counts = slurm_counts(*tasks);
  std::vector<Host> hosts;
  for (const std::string& name : split(names, ',')) {
    // Within a step, the counts are the step's.
    const int slots = hosts.size() < counts.size() ? counts[hosts.size()] : 1;
    hosts.push_back({.name = name, .slots = slots, .is_allocated = true});
  }
  return hosts;
}

}  // namespace weft::launch
