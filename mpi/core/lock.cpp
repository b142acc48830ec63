#include "mpi/core/lock.hpp"

#include "devices/adi.hpp"

namespace weft {

void Lock::set_on(bool on) {
  if (on == is_on()) return;
  if (on) mutex_.lock();
  is_on_.store(on);
  if (!on) mutex_.unlock();
}

void Lock::sleep(Device& device) {
  const auto set_sleeper = [this](Device* sleeper) {
    const std::scoped_lock guard(sleeper_mutex_);
    sleeper_ = sleeper;
  };
  set_sleeper(&device);
  if (!is_wanted()) device.sleep();
  set_sleeper(nullptr);
}

void Lock::acquire() {
  if (!mutex_.try_lock()) {
    ++wanted_;
    if (const std::scoped_lock guard(sleeper_mutex_); sleeper_ != nullptr) sleeper_->interrupt();
    mutex_.lock();
    --wanted_;
  }
  // It may have been switched off while this thread waited for it.
  if (!is_on()) mutex_.unlock();
}

void Lock::release() { mutex_.unlock(); }

}  // namespace weft
