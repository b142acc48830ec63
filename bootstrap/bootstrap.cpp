#include "bootstrap/bootstrap.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "bootstrap/protocol.hpp"
#include "bootstrap/settings.hpp"
#include "platform/console.hpp"
#include "platform/crypto.hpp"
#include "platform/environment.hpp"
#include "platform/parent_channel.hpp"
#include "platform/process.hpp"
#include "platform/processors.hpp"
#include "platform/scheduling.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

using control::Kind;
using control::Message;

// A program that no launcher started.
class Singleton final : public Bootstrap {
 public:
  Singleton() {
    job_.id = static_cast<std::uint32_t>(process_id());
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
  void finalize() override {}

  [[noreturn]] void abort(int status, std::string_view reason) override {
    std::fflush(nullptr);
    report(reason);
    std::_Exit(exit_status_for(status));
  }

 private:
  Job job_;
  SharedSpace memory_;
  std::optional<Secret> secret_;
  std::map<std::string, std::string> values_;
};

// A rank that mpiexec started.
class Launched final : public Bootstrap {
 public:
  explicit Launched(const control::Ticket& ticket)
      : job_(ticket.job), channel_(ticket.channel), memory_(ticket.memory) {
    if (value_of(Setting::output) == "lines") flush_output_at_each_line();
    send({.kind = Kind::join});
    if (job_.size > 1) move_to_processor(ticket.first_processor);
  }

  const Job& job() const override { return job_; }
  const SharedSpace& node_memory() override { return memory_; }

  Secret secret() override {
    const std::string bytes = ask({.kind = Kind::secret});
    Secret secret;
    if (bytes.size() != secret.size()) throw std::runtime_error("mpiexec sent a secret of the wrong length");
    std::ranges::copy(std::as_bytes(std::span(bytes)), secret.begin());
    return secret;
  }

  void put(std::string_view key, std::string_view value) override {
    send({.kind = Kind::put, .key = std::string(key), .value = std::string(value)});
  }

  std::string get(int rank, std::string_view key) override {
    return ask({.kind = Kind::get, .number = rank, .key = std::string(key)});
  }

  void fence() override { ask({.kind = Kind::fence}); }
  void finalize() override { send({.kind = Kind::finalize}); }
  void resume() override { send({.kind = Kind::resume}); }

  [[noreturn]] void abort(int status, std::string_view reason) override {
    std::fflush(nullptr);
    try {
      send({.kind = Kind::abort, .number = status, .value = std::string(reason.substr(0, control::max_value))});
    } catch (const std::system_error&) {
      report(reason);
    }
    std::_Exit(exit_status_for(status));
  }

 private:
  void send(const Message& message) { channel_.write(control::encode(message)); }

  std::string ask(const Message& question) {
    send(question);
    for (;;) {
      if (std::optional<Message> reply = decoder_.next()) {
        if (reply->kind != Kind::answer) throw std::runtime_error(reply->value);
        return std::move(reply->value);
      }
      decoder_.feed(channel_.read());
    }
  }

  Job job_;
  ParentChannel channel_;
  SharedSpace memory_;
  control::Decoder decoder_;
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
                                  launcher.variable, '=', value, "; start it with Weft's mpiexec"));
  }
}

}  // namespace

std::unique_ptr<Bootstrap> join_job() {
  if (const std::optional<std::string> ticket = environment_variable(control::ticket_variable)) {
    remove_environment_variable(control::ticket_variable);
    return std::make_unique<Launched>(control::decode_ticket(*ticket));
  }
  // For a program that a rank started, another launcher's variables describe whatever started mpiexec.
  if (!environment_variable(control::rank_variable)) refuse_foreign_launchers();
  return std::make_unique<Singleton>();
}

}  // namespace weft
