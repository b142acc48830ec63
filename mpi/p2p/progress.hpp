// Moves all operations along, and waits: by spinning, then yielding, then sleeping.
#pragma once

#include <chrono>
#include <functional>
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

class Progress {
 public:
  Progress(Device& device, Messenger& messenger, Lock& lock, const Job& job);

  // `bridge` has taken over the device, and also polls sockets.
  void use_bridge(Device& bridge);

  void defer(Deferred& work) { deferred_.push_back(work); }

  // Returns whether anything happened.
  bool poll();

  // Other threads may run meanwhile, and may be the ones to call `done`.
  template <class Done>
  WEFT_INLINE void wait_until(Done done) {
    for (Idleness idleness; !done(); step(idleness)) {
      if (lock_.is_on()) [[unlikely]] {
        return wait_among_threads(std::ref(done));
      }
    }
  }
  WEFT_INLINE void wait(const Request& request) {
    wait_until([&] { return !request.is_pending(); });
  }

  // For the calls that return at once. A program will call again in a loop, so a failed test gives way to others.
  template <class Done>
  bool test(const Done& done) {
    if (done()) return true;
    const bool happened = poll();
    if (done()) return true;
    if (!happened) give_way();
    return false;
  }

 private:
  struct Idleness {
    int polls = 0;  // in a row that found nothing
    std::chrono::steady_clock::time_point yielding_since;
  };

  struct Follower;

  void wait_among_threads(const std::function<bool()>& done);
  void follow(const std::function<bool()>& done);
  void lead(const std::function<bool()>& done);
  void step(Idleness& idleness);
  void give_way();

  Device* device_;
  Messenger& messenger_;
  Lock& lock_;
  const bool is_simulated_;
  const bool is_crowded_;
  int spins_;
  List<Deferred, &Deferred::links> deferred_;
  std::thread::id leader_;  // the one waiting thread that polls
  std::vector<Follower*> followers_;
};

}  // namespace weft
