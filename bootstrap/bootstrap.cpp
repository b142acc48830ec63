#include "bootstrap/bootstrap.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "bootstrap/launcher_line.hpp"
#include "bootstrap/own_launcher.hpp"
#include "bootstrap/pmi.hpp"
#include "bootstrap/protocol.hpp"
#include "bootstrap/settings.hpp"
#include "bootstrap/whereabouts.hpp"
#include "platform/console.hpp"
#include "platform/crypto.hpp"
#include "platform/data_format.hpp"
#include "platform/environment.hpp"
#include "platform/parent_channel.hpp"
#include "platform/places.hpp"
#include "platform/process.hpp"
#include "platform/processors.hpp"
#include "platform/scheduling.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

using control::Kind;

// A program that no launcher started.
class Singleton final : public Bootstrap {
 public:
  Singleton() {
    job_.id = random_job_id();
    job_.cores = usable_cores();
    job_.launcher_process = process_id();
    job_.device = device_named(value_of(Setting::device));
  }

  const Job& job() const override { return job_; }
  const SharedSpace& node_memory() override { return memory_; }

  Secret secret() override {
    if (!secret_) random_bytes(secret_.emplace());
    return *secret_;
  }

  void put(std::string_view key, std::string_view value) override { values_[std::string(key)] = value; }

  std::string get(int rank, std::string_view key) override {
    const auto found = values_.find(std::string(key));
    if (rank != 0 || found == values_.end()) throw std::runtime_error(text("rank ", rank, " never put '", key, "'"));
    return found->second;
  }

  void fence() override {}

  Services& services() override {
    if (!launcher_) launcher_ = std::make_unique<OwnLauncher>();
    return launcher_->services();
  }

  void finalize() override {
    if (launcher_) std::exchange(launcher_, nullptr)->finalize();
  }

  [[noreturn]] void abort(int status, std::string_view reason) override {
    std::fflush(nullptr);
    if (launcher_) {
      launcher_->abort(status, reason);
    } else {
      report(with_source_lines(reason));
    }
    std::_Exit(exit_status_for(status));
  }

 private:
  Job job_;
  SharedSpace memory_;
  std::optional<Secret> secret_;
  std::map<std::string, std::string> values_;
  std::unique_ptr<OwnLauncher> launcher_;
};

// A rank that mpiexec started.
class Launched final : public Bootstrap {
 public:
  explicit Launched(const control::Ticket& ticket)
      : job_(ticket.job), line_(ParentChannel(ticket.channel)), memory_(ticket.memory) {
    if (value_of(Setting::output) == "lines") flush_output_at_each_line();
    line_.join(ticket, data_format());
    if (key_) remove_environment_variable(control::key_variable);
    if (job_.size > 1) move_to_processor(ticket.first_processor);
  }

  const Job& job() const override { return job_; }
  const SharedSpace& node_memory() override { return memory_; }

  Secret secret() override {
    const std::string bytes = line_.ask({.kind = Kind::secret});
    Secret secret;
    if (bytes.size() != secret.size()) throw std::runtime_error("mpiexec sent a secret of the wrong length");
    std::ranges::copy(std::as_bytes(std::span(bytes)), secret.begin());
    return key_ ? hmac_sha256(bytes_of(*key_), secret) : secret;
  }

  void put(std::string_view key, std::string_view value) override {
    line_.send({.kind = Kind::put, .key = std::string(key), .value = std::string(value)});
  }

  std::string get(int rank, std::string_view key) override {
    return line_.ask({.kind = Kind::get, .number = rank, .key = std::string(key)});
  }

  void fence() override { line_.ask({.kind = Kind::fence}); }
  Services& services() override { return line_; }
  LauncherLine* line() override { return &line_; }
  void follow(const Call& latest) override { follow_process(line_, latest, is_running_); }
  void finalize() override { set_running(false); }
  void resume() override { set_running(true); }

  [[noreturn]] void abort(int status, std::string_view reason) override {
    std::fflush(nullptr);
    line_.send_abort(status, reason);
    std::_Exit(exit_status_for(status));
  }

 private:
  void set_running(bool is_running) {
    is_running_ = is_running;
    line_.send({.kind = is_running ? Kind::resume : Kind::finalize});
  }

  Job job_;
  const std::optional<std::string> key_ = environment_variable(control::key_variable);
  LauncherLine line_;
  bool is_running_ = true;
  SharedSpace memory_;
};

struct ForeignLauncher {
  const char* variable;
  long alone;  // its value in a job of one
  const char* name;
};

// Slurm comes last, as the others use it to start their agents. A batch script itself is not a step.
constexpr ForeignLauncher foreign_launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", 1, "Open MPI's mpirun"},
    {"MV2_COMM_WORLD_SIZE", 1, "MVAPICH's launcher"},
    {"PMI_SIZE", 1, "a PMI launcher (MPICH's, Intel MPI's or MS-MPI's mpiexec, or srun)"},
    {"SLURM_STEP_NUM_TASKS", 1, "Slurm's srun"},
    {"PMIX_RANK", 0, "a PMIx launcher"},
};

// Otherwise every copy would run as rank 0 of 1.
void refuse_foreign_launchers() {
  for (const ForeignLauncher& launcher : foreign_launchers) {
    const std::string value = environment_variable(launcher.variable).value_or("");
    if (std::strtol(value.c_str(), nullptr, 10) <= launcher.alone) continue;
    throw std::runtime_error(text("this program uses Weft MPI but was started by ", launcher.name, ", which set ",
                                  launcher.variable, '=', value,
                                  "; start it with Weft's mpiexec, or with srun --mpi=pmi2"));
  }
}

Joiner* own_joiner = nullptr;

}  // namespace

void Bootstrap::say(std::string_view words) {
  if (line() == nullptr) return report(with_source_lines(words));
  line()->send({.kind = Kind::say, .value = std::string(words.substr(0, control::max_value))});
}

void Bootstrap::accuse(std::string_view words) {
  if (line() == nullptr) abort(EXIT_FAILURE, words);
  line()->send({.kind = Kind::say, .number = EXIT_FAILURE, .value = std::string(words.substr(0, control::max_value))});
}

std::uint32_t random_job_id() {
  std::uint32_t id = 0;
  random_bytes(std::as_writable_bytes(std::span(&id, 1)));
  return id;
}

void join_jobs_with(Joiner* joiner) { own_joiner = joiner; }

std::unique_ptr<Bootstrap> join_job() {
  if (own_joiner != nullptr) return own_joiner();
  if (const std::optional<std::string> ticket = environment_variable(control::ticket_variable)) {
    remove_environment_variable(control::ticket_variable);
    return std::make_unique<Launched>(control::decode_ticket(*ticket));
  }
  // For a program that a rank started, another launcher's variables describe whatever started mpiexec.
  if (!environment_variable(control::rank_variable)) {
    if (std::unique_ptr<Bootstrap> rank = join_pmi_job()) return rank;
    refuse_foreign_launchers();
  }
  return std::make_unique<Singleton>();
}

}  // namespace weft
