#include "mpi/rma/helper.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "mpi/core/lifecycle.hpp"
#include "mpi/rma/server.hpp"
#include "platform/threads.hpp"

namespace weft::rma {
namespace {

using namespace std::chrono_literals;

// The thread takes over once the program has not polled for a whole rest. It costs the program's next call a switch of
// threads, so rests grow while the thread finds nothing to do.
constexpr std::chrono::microseconds shortest_rest = 100us;
constexpr std::chrono::microseconds longest_rest = 2ms;

}  // namespace

void Helper::add_user() {
  ++users_;
  if (std::exchange(is_running_, true)) return;
  if (process_.device->traits().simulated) return set_attendant(process_, this);
  has_turned_lock_on_ = has_turned_lock_on_ || !process_.lock.is_on();
  process_.lock.set_on(true);
  shift_ = std::make_unique<Shift>();
  thread_ = std::thread([this, shift = shift_.get()] { watch(*shift); });
}

void Helper::remove_user() {
  if (--users_ == 0) stop();
}

void Helper::stop() {
  if (!std::exchange(is_running_, false)) return;
  if (!shift_) return set_attendant(process_, nullptr);
  const std::unique_ptr<Shift> shift = std::move(shift_);
  std::thread thread = std::move(thread_);
  {
    const std::scoped_lock guard(shift->mutex);
    shift->is_over = true;
  }
  shift->ended.notify_one();
  {
    const Unlocked unlocked(process_.lock);
    thread.join();
  }
  const bool is_lock_needed = is_running_ || process_.users > 1 || process_.has_admitted_threads;
  if (!is_lock_needed && std::exchange(has_turned_lock_on_, false)) process_.lock.set_on(false);
}

// Only the messenger is polled, so the program's own functions never run here.
void Helper::attend() { process_.messenger().poll(); }

void Helper::watch(Shift& shift) {
  const OwnThread own;
  std::chrono::microseconds rest = shortest_rest;
  std::unique_lock guard(shift.mutex);
  for (std::uint64_t polls = 0;; polls = server_.polls()) {
    if (shift.ended.wait_for(guard, rest, [&] { return shift.is_over.load(); })) return;
    rest = std::min(2 * rest, longest_rest);
    if (server_.polls() != polls) continue;
    guard.unlock();
    process_.lock.lock_patiently();
    const std::uint64_t served = server_.served();
    if (server_.polls() == polls) serve(shift);
    if (server_.served() != served) rest = shortest_rest;
    process_.lock.unlock();
    guard.lock();
  }
}

void Helper::serve(const Shift& shift) {
  try {
    do {
      if (!process_.messenger().poll() && !shift.is_over) process_.lock.sleep(*process_.device);
    } while (!process_.lock.is_wanted() && !shift.is_over);
  } catch (const std::exception& fault) {
    end_job(process_, MPI_ERR_OTHER, text("while serving one-sided accesses: ", fault.what()));
  }
}

}  // namespace weft::rma
