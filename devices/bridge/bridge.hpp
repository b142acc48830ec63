// The device of a rank that has met other jobs: its job's own device for that job, and TCP for all others.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "devices/adi.hpp"

namespace weft {

class Bridge : public Device {
 public:
  static constexpr std::size_t longest_contact = 128;

  // Text that lets its holder connect to this rank. It contains a secret.
  virtual std::string contact() const = 0;

  // Makes a process of another job reachable. If it dies, a later poll() throws, unless it has our launcher, which
  // knows more about the death and ends us anyway.
  virtual void meet(PeerId peer, std::string_view contact, bool has_our_launcher) = 0;

  // The peer needs nothing more from us until the next meet(): close() does not wait for it, and it may die.
  virtual void part(PeerId peer) = 0;

  // Tells the other jobs that this process may exit, so that they do not take that for a crash. close() does so too.
  virtual void take_leave() = 0;
};

// Replaces `device` by a Bridge that owns it. Its links stay valid.
Bridge& add_bridge(std::unique_ptr<Device>& device, PeerId self);

}  // namespace weft
