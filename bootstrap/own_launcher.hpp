// The mpiexec that a program with no launcher starts, once it needs a launcher's services. If that mpiexec ends its
// jobs or is killed, the program ends with them, as a rank would.
#pragma once

#include <memory>
#include <string_view>
#include <thread>

#include "bootstrap/launcher_line.hpp"
#include "platform/companion.hpp"

namespace weft {

class OwnLauncher {
 public:
  // Throws if mpiexec is not where it was installed.
  OwnLauncher();
  ~OwnLauncher();

  Services& services() { return line_; }

  // Each returns once mpiexec has ended, and so all the jobs that it started.
  void finalize();
  void abort(int status, std::string_view reason);

 private:
  std::shared_ptr<Companion> mpiexec_;
  LauncherLine line_;
  std::thread watcher_;
};

}  // namespace weft
