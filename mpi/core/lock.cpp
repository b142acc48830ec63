#include "mpi/core/lock.hpp"

namespace weft {

void Lock::set_on(bool on) {
  if (on == is_on()) return;
  if (on) mutex_.lock();
  is_on_.store(on);
  if (!on) mutex_.unlock();
}

void Lock::acquire() {
  mutex_.lock();
  // It may have been switched off while this thread waited for it.
  if (!is_on()) mutex_.unlock();
}

void Lock::release() { mutex_.unlock(); }

}  // namespace weft
