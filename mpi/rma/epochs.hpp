// The calls that open and close a window's epochs, and complete its accesses.
#pragma once

#include <atomic>

#include "mpi/rma/waiting.hpp"
#include "mpi/rma/window.hpp"

namespace weft {

void win_fence(int assertions, Window& window);

void win_post(const Group& origins, int assertions, Window& window);
void win_start(const Group& targets, int assertions, Window& window);
void win_complete(Window& window);
void win_wait(Window& window);
bool win_test(Window& window);

void win_lock(rma::LockMode mode, int rank, int assertions, Window& window);
void win_unlock(int rank, Window& window);
void win_lock_all(int assertions, Window& window);
void win_unlock_all(Window& window);

namespace rma {

// An access is complete locally once its buffers are the program's again.
enum class Completeness : bool { local, remote };

// Checks that an epoch lets this rank access `rank`, and waits until the target is ready for it.
Target& admit(Window& window, int rank);
// What ends the epoch that the window is in.
const char* closing_call(const Window& window);

// In any epoch, makes all accesses complete locally.
void complete_locally(Window& window);

void flush_slowly(Window& window, int rank, Completeness completeness);
void flush_all(Window& window, Completeness completeness);

// On a node, an access is over but for stores that other cores have yet to see.
WEFT_INLINE void flush_on_node(Window& window, Completeness completeness) {
  if (completeness == Completeness::remote && window.has_stored) {
    window.has_stored = false;
    std::atomic_thread_fence(std::memory_order_seq_cst);
  } else {
    std::atomic_thread_fence(std::memory_order_acq_rel);
  }
  if (--window.flushes_before_poll == 0) [[unlikely]] {
    give_way(window);
  }
}

WEFT_INLINE void flush(Window& window, int rank, Completeness completeness) {
  if (window.epoch != Window::Epoch::lock_all || !window.is_on_node) return flush_slowly(window, rank, completeness);
  flush_on_node(window, completeness);
}

}  // namespace rma

WEFT_INLINE void win_flush(int rank, Window& window) { rma::flush(window, rank, rma::Completeness::remote); }
WEFT_INLINE void win_flush_local(int rank, Window& window) { rma::flush(window, rank, rma::Completeness::local); }
inline void win_flush_all(Window& window) { rma::flush_all(window, rma::Completeness::remote); }
inline void win_flush_local_all(Window& window) { rma::flush_all(window, rma::Completeness::local); }
void win_sync(Window& window);

}  // namespace weft
