// All the mutable state of one rank. It is passed by reference; only the entry points know where it is.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"
#include "mpi/coll/algorithm.hpp"
#include "mpi/comm/comm.hpp"
#include "mpi/core/attributes.hpp"
#include "mpi/core/errhandler.hpp"
#include "mpi/core/error_codes.hpp"
#include "mpi/core/handles.hpp"
#include "mpi/core/info.hpp"
#include "mpi/core/lock.hpp"
#include "mpi/core/pool.hpp"
#include "mpi/core/session.hpp"
#include "mpi/datatype/datatype.hpp"
#include "mpi/datatype/op.hpp"
#include "mpi/dynamic/state.hpp"
#include "mpi/p2p/messenger.hpp"
#include "mpi/p2p/probe.hpp"
#include "mpi/p2p/progress.hpp"
#include "mpi/p2p/request.hpp"
#include "platform/cuda_driver.hpp"

namespace weft {

class Checker;
class Gpus;
class Halls;
class OneSided;
class Recorder;
class Shmem;
struct FortranFacts;
struct Tools;

struct Process {
  Process();

  // Makes contact with the launcher on first use.
  Bootstrap& join();
  PeerId self() { return {join().job().id, join().job().rank}; }

  WEFT_INLINE bool may_have_gpu() const { return cuda_watch.hint->load(std::memory_order_relaxed) != nullptr; }

  // The table for a kind of handle.
  auto& table(MPI_Comm /*kind*/) { return comms; }
  auto& table(MPI_Datatype /*kind*/) { return datatypes; }
  auto& table(MPI_Errhandler /*kind*/) { return errhandlers; }
  auto& table(MPI_Group /*kind*/) { return groups; }
  auto& table(MPI_Info /*kind*/) { return infos; }
  auto& table(MPI_Session /*kind*/) { return sessions; }
  auto& table(MPI_Op /*kind*/) { return ops; }
  auto& table(MPI_Message /*kind*/) { return messages; }
  auto& table(MPI_Request /*kind*/) { return requests; }
  auto& table(MPI_Win /*kind*/) { return windows; }

  Lock lock;
  bool is_running = false;      // whether messages can be sent
  bool is_entry_plain = false;  // whether a call can skip prepare_entry()
  bool is_attended = false;
  bool is_watched = false;  // see watch.hpp
  DriverWatch cuda_watch;
  std::atomic<bool> was_initialized = false;
  std::atomic<bool> was_finalized = false;
  int thread_level = MPI_THREAD_SINGLE;
  std::thread::id main_thread;
  int users = 0;  // the open sessions, and the world between MPI_Init and MPI_Finalize
  bool is_device_closed = false;
  bool has_admitted_threads = false;  // the lock then stays on
  std::vector<std::string> main_arguments;
  std::array<int, MPI_UNIVERSE_SIZE - MPI_TAG_UB + 1> predefined_attributes{};  // a program gets pointers to these
  Keyvals keyvals;
  Ref<FortranFacts> fortran;  // made on first use, as is the next
  Ref<Tools> tools;
  Ref<Shmem> shmem;  // between shmem_init and shmem_finalize

  Ref<Checker> checker;    // under --check
  Ref<Recorder> recorder;  // under --report or --trace

  Ref<Gpus> gpus;  // once the program has loaded CUDA

  Pool pool;
  Registry<Comm, MPI_Comm> comms{MPI_COMM_NULL, 3};
  Registry<Datatype, MPI_Datatype> datatypes{MPI_DATATYPE_NULL, 0xf0};
  Registry<Errhandler, MPI_Errhandler> errhandlers{MPI_ERRHANDLER_NULL, 4};
  Registry<Group, MPI_Group> groups{MPI_GROUP_NULL, 2};
  Registry<Info, MPI_Info> infos{MPI_INFO_NULL, 2};
  Registry<Session, MPI_Session> sessions{MPI_SESSION_NULL, 1};
  Registry<Op, MPI_Op> ops{MPI_OP_NULL, 0x20};
  Registry<Message, MPI_Message> messages{MPI_MESSAGE_NULL, 2};
  Registry<Window, MPI_Win> windows{MPI_WIN_NULL, 1};
  HandleTable<Request, MPI_Request> requests{MPI_REQUEST_NULL, 1};
  ErrorCodes error_codes;
  std::uint64_t unique_contexts = 0;  // how many this process has made

  // Stands for every send that was over by the time its call returned.
  FinishedRequest finished_send;
  MPI_Request finished_send_handle = requests.add(&finished_send);
  Orphans orphans;
  Ref<SendBuffer> send_buffer;  // made on first use
  Ref<OneSided> one_sided;      // likewise
  DynamicState dynamic;
  Ref<Halls> halls;                           // made when a communicator first wants one
  std::optional<Algorithm> forced_algorithm;  // read from the settings by the first collective

  std::unique_ptr<Bootstrap> bootstrap;
  std::unique_ptr<Device> device;
  std::optional<Messenger> messenger_when_running;
  std::optional<Progress> progress_when_running;

  Messenger& messenger() { return *messenger_when_running; }  // NOLINT(bugprone-unchecked-optional-access)
  Progress& progress() { return *progress_when_running; }     // NOLINT(bugprone-unchecked-optional-access)
};

}  // namespace weft
