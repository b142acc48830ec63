// The origin's end of one-sided communication by messages. server.hpp is the target's.
#pragma once

#include "mpi/rma/window.hpp"
#include "mpi/rma/wire.hpp"

namespace weft::rma {

class MessageRoute : public Route {
 public:
  explicit MessageRoute(Window& window) : window_(window) {}

  void start(Target& target, const Access& access) override;
  void confirm(Target& target) override;
  void lock(Target& target) override;
  void unlock(Target& target, LockMode mode) override;

 protected:
  Window& window_;

 private:
  void send_piece(Target& target, const Access& access, const Piece& piece);
  void check_remotely(Target& target, const Access& access);
  void ask(Target& target, const Command& command, const Piece& piece = {}, AccessRequest* request = nullptr);
};

Description ask_description(Window& window, int rank);

}  // namespace weft::rma
