// One device made of two: a near one, and one over the network for the peers that the near one does not reach.
#pragma once

#include <memory>
#include <utility>

#include "devices/adi.hpp"
#include "devices/bridge/second_sleeper.hpp"

namespace weft {

// `Interface` is Device or extends it. What is left to say is which device serves which peer.
template <class Interface, class Far = Device>
class TwoDevices : public Interface {
 public:
  const Traits& traits() const override { return near_->traits(); }

  void sleep() override { sleeper_.sleep(); }
  void interrupt() override { near_->interrupt(); }
  std::int64_t packets_out() const override { return near_->packets_out() + far_->packets_out(); }

  std::shared_ptr<std::byte> share(int owner, std::uint32_t index, std::size_t bytes) override {
    return near_->share(owner, index, bytes);
  }
  void rouse(int rank) override { near_->rouse(rank); }
  RemoteAccess* remote_access() override { return near_->remote_access(); }

  // The far peers first: the near device's close may wait for a rank that is waiting for them.
  void close() override {
    far_->close();
    near_->close();
  }

  void reopen() override {
    far_->reopen();
    near_->reopen();
  }

 protected:
  TwoDevices(std::unique_ptr<Far> far_device, std::unique_ptr<Device>&& near_device)
      : far_(std::move(far_device)), near_(std::move(near_device)), sleeper_(*near_, *far_) {}

  const std::unique_ptr<Far> far_;
  const std::unique_ptr<Device> near_;

 private:
  SecondSleeper sleeper_;
};

}  // namespace weft
