// One call under --check. Its entry point tells it what the arguments mean, by the hooks that hooks.txt names, and runs
// the operation between begin() and end().
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "mpi/check/checker.hpp"

namespace weft::check {

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

class Inspection {
 public:
  Inspection(Process& its_process, Form its_form);
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;
  ~Inspection();

  void reads(const Buffer& data);
  void writes(const Buffer& room);
  // The call may start these requests, and may end those.
  void starts(std::span<const MPI_Request> handles);
  void may_end(std::span<const MPI_Request> handles);

  void begin();
  // Gives a request of its own to an operation that was over at once.
  Request* distinct(Request* request);
  void made(MPI_Request handle);
  template <class Handle>
  void made(Handle handle) {
    if (checker.lists_all) {
      note_handle(reinterpret_cast<std::uintptr_t>(handle),
                  [&table = process.table(handle), handle] { return table.find(handle) != nullptr; });
    }
  }
  // Not called if the operation fails.
  void end();

  Process& process;
  Checker& checker;
  const Call call;
  const Form form;
  Plan plan;
  MPI_Request made_request = MPI_REQUEST_NULL;
  std::function<void()> afterwards;  // run by end()

 private:
  void note_handle(std::uintptr_t handle, std::function<bool()> is_alive);
  void drop_ended(bool verifies);

  std::unique_ptr<Flight> flight_;
  std::vector<MPI_Request> starting_;
  std::vector<MPI_Request> ending_;
};

}  // namespace weft::check
