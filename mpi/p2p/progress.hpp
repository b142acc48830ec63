// Moves all operations along, and waits: by spinning, then yielding, then sleeping.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"
#include "mpi/core/list.hpp"
#include "mpi/core/lock.hpp"
#include "mpi/p2p/messenger.hpp"

namespace weft {

// Work that became possible in the middle of a poll, and is done once that is over.
class Deferred {
 public:
  virtual void run() = 0;
  ListLinks<Deferred> links;

 protected:
  ~Deferred() = default;
};

// What a wait is for, as far as its caller can say.
struct Awaited {
  const Request* request = nullptr;
  std::span<const MPI_Request> any_of = {};
  const Comm* comm = nullptr;  // of a collective or a probe
  std::optional<Envelope> probed = {};
  bool is_outside = false;  // no rank of the job need act for it to end
};

// Tells the launcher of waits in which nothing happens, so that it can find deadlocks.
class Vigil {
 public:
  enum class Stall { waiting, polling, final };

  virtual ~Vigil() = default;
  // Whether the launcher wants to hear from this rank.
  virtual bool is_asked() = 0;
  // Whether another thread of the program could call MPI while this one waits. Slow.
  virtual bool has_company() = 0;
  // Nothing has happened since is_asked() said yes, nor, unless `is_new`, since the last report.
  virtual void report(Stall stall, const Awaited& awaited, bool is_new) = 0;
};

class Progress {
 public:
  Progress(Device& device, Messenger& messenger, Lock& lock, const Job& job);

  // `bridge` has taken over the device, and also polls sockets.
  void use_bridge(Device& bridge);

  void defer(Deferred& work) { deferred_.push_back(work); }

  // Returns whether anything happened.
  bool poll();

  void set_vigil(std::unique_ptr<Vigil> vigil) { vigil_ = std::move(vigil); }
  Vigil* vigil() const { return vigil_.get(); }

  // Other threads may run meanwhile, and may be the ones to call `done`. `awaited` is called only if the wait stalls.
  template <class Done, class Describe>
  WEFT_INLINE void wait_until(Done done, Describe awaited) {
    for (Idleness idleness; !done();) {
      if (lock_.is_on()) [[unlikely]] {
        return wait_among_threads(std::ref(done), awaited());
      }
      if (step(idleness)) [[unlikely]] {
        report(idleness, awaited());
      }
    }
  }
  template <class Done>
  WEFT_INLINE void wait_until(Done done) {
    wait_until(done, [] { return Awaited{}; });
  }
  WEFT_INLINE void wait(const Request& request) {
    wait_until([&] { return !request.is_pending(); }, [&] { return Awaited{.request = &request}; });
  }

  // For the calls that return at once. A program will call again in a loop, so a failed test gives way to others.
  template <class Done>
  bool test(const Done& done) {
    if (done()) return true;
    const bool happened = poll();
    if (done()) return true;
    happened ? void(failed_tests_ = {}) : give_way();
    return false;
  }

 private:
  struct Idleness {
    int polls = 0;  // in a row that found nothing
    std::chrono::steady_clock::time_point yielding_since;
    bool is_asked = false;
    bool was_reported = false;
    bool is_final = false;
    bool is_alone = false;
  };

  struct FailedTests {
    unsigned count = 0;  // since anything happened
    std::chrono::steady_clock::time_point counted_at;
    bool was_reported = false;
  };

  struct Follower;

  void wait_among_threads(const std::function<bool()>& done, const Awaited& awaited);
  void follow(const std::function<bool()>& done);
  void lead(const std::function<bool()>& done, const Awaited& awaited);
  // Returns whether the wait is to be reported.
  bool step(Idleness& idleness);
  bool sleep(Idleness& idleness, std::chrono::steady_clock::duration idle_for);
  bool sleep_in_simulation(Idleness& idleness);
  void report(Idleness& idleness, const Awaited& awaited);
  void give_way();
  void note_polling();

  Device* device_;
  Messenger& messenger_;
  Lock& lock_;
  const bool is_simulated_;
  const bool is_crowded_;
  int spins_;
  List<Deferred, &Deferred::links> deferred_;
  std::thread::id leader_;  // the one waiting thread that polls
  std::vector<Follower*> followers_;
  FailedTests failed_tests_;
  std::unique_ptr<Vigil> vigil_;
};

}  // namespace weft
