// Serves a rank's windows while its program computes or sleeps: with a thread, or on a simulated network with calls
// from the device.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "devices/adi.hpp"

namespace weft {
struct Process;
}

namespace weft::rma {

class Server;

class Helper final : private Attendant {
 public:
  Helper(Process& process, const Server& server) : process_(process), server_(server) {}

  // It runs while any window needs it.
  void add_user();
  void remove_user();
  // For the end of MPI, whatever windows the program has left.
  void stop();

 private:
  // Each thread has its own, as the next may start while one is ending.
  struct Shift {
    std::atomic<bool> is_over = false;
    std::mutex mutex;
    std::condition_variable ended;
  };

  void attend() override;
  void watch(Shift& shift);
  void serve(const Shift& shift);

  Process& process_;
  const Server& server_;
  int users_ = 0;
  bool is_running_ = false;
  bool has_turned_lock_on_ = false;
  std::unique_ptr<Shift> shift_;
  std::thread thread_;
};

}  // namespace weft::rma
