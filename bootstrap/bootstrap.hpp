// What a rank learns from whoever started it, and tells them in return. One form serves each kind of launcher.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "bootstrap/call.hpp"
#include "bootstrap/services.hpp"
#include "platform/shared_space.hpp"

namespace weft {

enum class DeviceKind { shm, tcp, sim };

class Nodes;

struct Job {
  bool spans_nodes() const { return ranks_elsewhere != 0; }
  int ranks_here() const { return size - ranks_elsewhere; }
  // Whether this node's ranks have to take turns on its cores.
  bool is_crowded() const { return ranks_here() > cores; }

  std::uint32_t id = 0;
  int rank = 0;
  int size = 1;
  int app_number = 0;  // which of the launcher's `A : B` parts this rank belongs to
  int cores = 1;       // usable by this node's ranks together, counted before any was bound
  std::int64_t launcher_process = 0;
  DeviceKind device = DeviceKind::shm;
  bool is_spawned = false;
  int ranks_elsewhere = 0;                       // on other machines than this rank's
  std::shared_ptr<const Nodes> nodes = nullptr;  // which those are, if there are any
};

// Any two jobs on a machine can meet, and only chance keeps their ids apart.
std::uint32_t random_job_id();

using Secret = std::array<std::byte, 32>;

class LauncherLine;

class Bootstrap {
 public:
  virtual ~Bootstrap() = default;

  virtual const Job& job() const = 0;
  // Shared by the job's ranks on this machine. The job's device lays it out.
  virtual const SharedSpace& node_memory() = 0;
  // Random, and known only to the job's processes.
  virtual Secret secret() = 0;

  virtual void put(std::string_view key, std::string_view value) = 0;
  // Every rank calls this after its puts. Some launchers show them to the others only then.
  virtual void commit() {}
  // Waits until `rank` has put `key`.
  virtual std::string get(int rank, std::string_view key) = 0;
  // Waits until every rank has called it.
  virtual void fence() = 0;

  virtual Services& services() { throw Refusal("this job's launcher starts no other jobs and keeps no names"); }

  // From here on, this rank's exit does not leave the others waiting.
  virtual void finalize() = 0;
  // Takes that back, as MPI starts again.
  virtual void resume() {}
  // Flushes the program's output, has `reason` shown as "weft: REASON", and ends the job with `status`.
  [[noreturn]] virtual void abort(int status, std::string_view reason) = 0;

  // Has `words` shown as "weft: WORDS". Here and in abort(), places become source lines.
  void say(std::string_view words);
  // The same, and the job will end with a failing status. With no mpiexec to remember that, it ends at once.
  void accuse(std::string_view words);

  // Null unless mpiexec started this rank.
  virtual LauncherLine* line() { return nullptr; }
  // From here on, a crash or a time-out tells where the program was. `latest` is kept up to date by the caller.
  virtual void follow(const Call& /*latest*/) {}
};

// Joins the job that this process was started in, or makes it a job of one rank. Throws, with the cause, if it cannot.
std::unique_ptr<Bootstrap> join_job();

// For a process that hosts many ranks: join_job() asks `joiner` from now on.
using Joiner = std::unique_ptr<Bootstrap>();
void join_jobs_with(Joiner* joiner);

}  // namespace weft
