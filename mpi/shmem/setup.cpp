// Starting and ending OpenSHMEM. It is one more user of the library, as a session is, and so mixes with MPI.
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/core/farewell.hpp"
#include "mpi/shmem/state.hpp"

namespace weft {
namespace shmem {
namespace {

std::optional<std::string> setting(const char* name) {
  const std::optional<std::string> value = environment_variable(text("SHMEM_", name));
  return value ? value : environment_variable(text("SMA_", name));
}

std::size_t reserved_bytes() {
  const std::string value = setting("SYMMETRIC_SIZE").value_or("0");
  char* rest = nullptr;
  const double number = std::strtod(value.c_str(), &rest);
  const std::size_t power = std::string_view("\0kmgt", 5).find(static_cast<char>(std::tolower(*rest & 0xff)));
  const double bytes = power != std::string_view::npos ? std::ceil(number * std::pow(1024.0, power)) : -1;
  if (rest == value.c_str() || std::isnan(bytes) || bytes < 0 || bytes >= 0x1p62) {
    fail(MPI_ERR_ARG, "SHMEM_SYMMETRIC_SIZE is '", value, "', but it must be a size such as 512M or 1.5G");
  }
  return static_cast<std::size_t>(bytes);
}

void introduce_library() {
  const bool wants_help = setting("INFO").has_value();
  if (wants_help || setting("VERSION")) std::fputs("Weft MPI " WEFT_VERSION ", OpenSHMEM 1.5\n", stderr);
  if (!wants_help) return;
  std::fputs(
      "  SHMEM_VERSION         Prints the version\n"
      "  SHMEM_INFO            Prints this text\n"
      "  SHMEM_SYMMETRIC_SIZE  How much heap to set up at the start; it grows as needed\n"
      "  SHMEM_DEBUG           Changes nothing: arguments are always checked\n",
      stderr);
}

}  // namespace

int init(Call call, int requested, int* provided) {
  return enter_any_time(call, [&](Process& process) {
    if (requested < SHMEM_THREAD_SINGLE || requested > SHMEM_THREAD_MULTIPLE) {
      fail(MPI_ERR_ARG, "requested is ", requested, ", which is not one of the SHMEM_THREAD_ levels");
    }
    if (!process.shmem) {
      const std::size_t reserved = reserved_bytes();
      if (requested == SHMEM_THREAD_MULTIPLE) {
        admit_threads(process);
      } else if (process.users == 0 && !process.has_admitted_threads) {
        process.main_thread = std::this_thread::get_id();
        process.lock.set_on(false);
      }
      add_user(process);
      // The last time's messages have all been received, so the context can serve again.
      const auto world = make_ref<Comm>(process, make_world_group(process), process.self().rank,
                                        Context::root(Purpose::shmem), process.errhandlers.find(MPI_ERRORS_ARE_FATAL));
      process.shmem = make_ref<Shmem>(world, requested, reserved);
      if (world->rank == 0) introduce_library();
      run_collective(*world, weft::barrier);
    }
    if (provided != nullptr) *provided = process.shmem->thread_level;
    return 0;
  });
}

// start_pes has it called at exit, whether or not the program has called it.
void finalize(Call call) {
  enter_any_time(call, [](Process& process) {
    if (!process.shmem) return;
    const Ref<Shmem> state = std::exchange(process.shmem, {});
    state->symmetric.flush();
    run_collective(*state->world, weft::barrier);
    state->symmetric.close();
    state->contexts.for_each([](TeamContext& context) { context.release(); });
    state->teams.for_each([](PeTeam& team) { team.release(); });
    finish_sends_if_last(process);
    bool keeps_device = true;
    run_collective(*state->world, farewell, &keeps_device);
    remove_user(process);
    if (process.users == 0) process.lock.set_on(true);
  });
}

void global_exit(Call call, int status) {
  std::fflush(nullptr);
  enter_any_time(call, [&](Process& process) {
    end_job(process, status, text("shmem_global_exit was called with status ", status));
  });
}

void query_thread(Call call, int* provided) {
  enter(call, [&](const Shmem& state) { not_null(provided, "provided") = state.thread_level; });
}

void info_get_version(Call call, int* major, int* minor) {
  enter_any_time(call, [&](Process& /*process*/) {
    not_null(major, "major") = SHMEM_MAJOR_VERSION;
    not_null(minor, "minor") = SHMEM_MINOR_VERSION;
  });
}

void info_get_name(Call call, char* name) {
  enter_any_time(call, [&](Process& /*process*/) {
    std::memcpy(&not_null(name, "name"), SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
  });
}

}  // namespace shmem

Shmem::Shmem(const Ref<Comm>& its_world, int its_thread_level, std::size_t reserved)
    : process(its_world->process), world(its_world), thread_level(its_thread_level), symmetric(*world, reserved) {
  const auto define_team = [&](shmem_team_t name, RankRange members) -> shmem::PeTeam& {
    return teams.define(name, make_ref<shmem::PeTeam>(shmem::comm_among(*world, members, world->next_child_context())));
  };
  const RankRange all{0, 1, world->size()};
  contexts.define(SHMEM_CTX_DEFAULT, make_ref<shmem::TeamContext>(define_team(SHMEM_TEAM_WORLD, all)));
  const bool is_all_shared = process.device->traits().most_shared > 0 && !process.bootstrap->job().spans_nodes();
  define_team(SHMEM_TEAM_SHARED, is_all_shared ? all : RankRange{world->rank, 1, 1});
}

}  // namespace weft
