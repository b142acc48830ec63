#include "bootstrap/pmi.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <thread>

#include "bootstrap/nodes.hpp"
#include "bootstrap/protocol.hpp"
#include "bootstrap/settings.hpp"
#include "platform/console.hpp"
#include "platform/crypto.hpp"
#include "platform/data_format.hpp"
#include "platform/environment.hpp"
#include "platform/parent_channel.hpp"
#include "platform/places.hpp"
#include "platform/process.hpp"
#include "platform/scheduling.hpp"
#include "platform/sockets.hpp"
#include "platform/space_adoption.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

constexpr std::size_t longest_line = 65536;

template <class Number = int>
Number number_in(std::string_view word, std::string_view what) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error == std::errc() && end == word.data() + word.size() && word[0] != '-') return number;
  throw std::runtime_error(text("the PMI launcher gave '", word, "' for ", what));
}

int number_from(const char* variable) { return number_in(environment_variable(variable).value_or(""), variable); }

// Empty if the line has none.
std::string field_of(std::string_view line, std::string_view name) {
  for (const std::string& field : split(line, ' ')) {
    if (field.starts_with(text(name, '='))) return field.substr(name.size() + 1);
  }
  return "";
}

// A value may hold no blank, and ours hold no tilde.
std::string swap_blanks_and_tildes(std::string value) {
  for (char& letter : value) letter = letter == ' ' ? '~' : letter == '~' ? ' ' : letter;
  return value;
}

// Requests and replies are lines of NAME=VALUE words.
class PmiLine {
 public:
  explicit PmiLine(int socket) : channel_(std::intptr_t{socket}) {
    keep_from_children(socket);
    demand("init pmi_version=1 pmi_subversion=1");
    store_ = field_of(demand("get_my_kvsname"), "kvsname");
  }

  void send(std::string_view command) const { channel_.write(text("cmd=", command, '\n')); }

  std::string demand(std::string_view command) {
    const std::optional<std::string> reply = ask(command);
    if (!reply) throw std::runtime_error(text("the PMI launcher refused '", command.substr(0, command.find(' ')), "'"));
    return *reply;
  }

  void put(std::string_view key, const std::string& value) {
    demand(text("put kvsname=", store_, " key=", key, " value=", swap_blanks_and_tildes(value)));
  }

  std::optional<std::string> find(std::string_view key) {
    const std::optional<std::string> reply = ask(text("get kvsname=", store_, " key=", key));
    return reply ? std::optional(swap_blanks_and_tildes(field_of(*reply, "value"))) : std::nullopt;
  }

 private:
  std::optional<std::string> ask(std::string_view command) {
    send(command);
    std::string reply;
    while (!reply.ends_with('\n')) {
      if (reply.size() > longest_line) throw std::runtime_error("the PMI launcher sent a line with no end");
      reply += channel_.read();
    }
    reply.pop_back();
    const std::string code = field_of(reply, "rc");
    return code.empty() || code == "0" ? std::optional(reply) : std::nullopt;
  }

  ParentChannel channel_;
  std::string store_;
};

// PMI cannot be started twice, and MPI can. So the launcher hears of the end only when the process exits.
struct Farewell {
  ~Farewell() {
    if (!line) return;
    try {
      if (is_finalized) {
        line->demand("finalize");
        return;
      }
      // srun would let the others wait for ever.
      std::fflush(nullptr);
      report(text("rank ", rank, " exited without calling MPI_Finalize"));
      line->send("abort exitcode=1");
    } catch (const std::exception& error) {
      report(error.what());
    }
  }

  std::optional<PmiLine> line;
  int rank = 0;
  bool is_finalized = false;
} farewell;

class PmiRank final : public Bootstrap {
 public:
  explicit PmiRank(int socket) : line_(socket) {
    if (value_of(Setting::output) == "lines") flush_output_at_each_line();
    job_.rank = number_from("PMI_RANK");
    job_.size = number_from("PMI_SIZE");
    if (job_.rank >= job_.size) throw std::runtime_error("PMI_RANK is not below PMI_SIZE");
    job_.device = device_named(value_of(Setting::device));
    job_.app_number = std::max(0, std::atoi(field_of(line_.demand("get_appnum"), "appnum").c_str()));
    const std::string layout = line_.find("PMI_process_mapping").value_or("");
    lay_out(job_, layout.empty() ? text("(0,", job_.size, ",1)") : layout);
    offer_facts();
    fence();
    take_facts();
    fence();  // a node's first rank must live until the others have opened its memory
    farewell.line = line_;
    farewell.rank = job_.rank;
  }

  const Job& job() const override { return job_; }
  const SharedSpace& node_memory() override { return *memory_; }
  Secret secret() override { return secret_; }

  void put(std::string_view key, std::string_view value) override {
    if (is_committed_) throw std::runtime_error("under this launcher, MPI cannot use TCP again after MPI_Finalize");
    line_.put(text(key, '-', job_.rank), std::string(value));
  }

  void commit() override {
    fence();
    is_committed_ = true;
  }

  std::string get(int rank, std::string_view key) override {
    const std::optional<std::string> value = line_.find(text(key, '-', rank));
    if (!value) throw std::runtime_error(text("rank ", rank, " never put '", key, "'"));
    return *value;
  }

  void fence() override { line_.demand("barrier_in"); }
  void finalize() override { farewell.is_finalized = true; }
  void resume() override { farewell.is_finalized = false; }

  [[noreturn]] void abort(int status, std::string_view reason) override {
    std::fflush(nullptr);
    report(with_source_lines(reason));
    try {
      line_.send(text("abort exitcode=", exit_status_for(status)));
    } catch (const std::system_error& error) {
      report(error.what());
    }
    std::_Exit(exit_status_for(status));
  }

 private:
  void offer_facts() {
    if (job_.rank == 0) {
      put("version", text(control::version));
      put("format", data_format());
      put("job", text(random_job_id()));
      put("secret", random_digits(2 * sizeof(Secret)));
    }
    if (seat_of(job_, job_.rank) != 0) return;
    memory_ = std::make_unique<SharedSpace>();
    // The ranks of a node must agree on this. One that sees fewer cores than the machine has was given its own.
    const int machine = static_cast<int>(std::thread::hardware_concurrency());
    put("cores", text(std::min(usable_cores() * job_.ranks_here(), std::max(machine, usable_cores()))));
    put("process", text(process_id()));
    put("memory", memory_->token());
  }

  void take_facts() {
    if (const std::string version = get(0, "version"); version != text(control::version)) {
      abort(EXIT_FAILURE, text("rank 0 speaks protocol version ", version, " and rank ", job_.rank, " on ", host_name(),
                               " version ", control::version, "; run both with the same Weft"));
    }
    if (const std::string format = get(0, "format"); format != data_format()) {
      abort(EXIT_FAILURE, control::unlike_formats("rank 0", format, text("rank ", job_.rank), data_format()));
    }
    job_.id = number_in<std::uint32_t>(get(0, "job"), "the job");
    secret_ = hmac_sha256(bytes_of(get(0, "secret")), {});
    const int first = rank_at(job_, 0);
    job_.launcher_process = number_in<std::int64_t>(get(first, "process"), "a process");
    if (!memory_) memory_ = std::make_unique<SharedSpace>(adopt_space(job_.launcher_process, get(first, "memory")));
    job_.cores = std::max(1, number_in(get(first, "cores"), "the cores"));
  }

  PmiLine line_;
  Job job_;
  std::unique_ptr<SharedSpace> memory_;
  Secret secret_{};
  bool is_committed_ = false;
};

}  // namespace

std::unique_ptr<Bootstrap> join_pmi_job() {
  if (!environment_variable("PMI_FD")) return nullptr;
  const int socket = number_from("PMI_FD");
  auto rank = std::make_unique<PmiRank>(socket);
  // A program that this one starts is a job of its own.
  remove_environment_variable("PMI_FD");
  set_environment_variable(control::rank_variable, text(rank->job().rank));
  return rank;
}

}  // namespace weft
