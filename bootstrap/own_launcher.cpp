#include "bootstrap/own_launcher.hpp"

#include <cstdio>
#include <cstdlib>

#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

std::string installed_mpiexec() {
  const std::filesystem::path expected = own_library().parent_path().parent_path() / "bin" / "mpiexec";
  const std::optional<std::filesystem::path> found = executable_at(expected);
  if (!found) throw Refusal(text("'", to_utf8(expected), "' is missing; start this program with mpiexec"));
  return to_utf8(*found);
}

}  // namespace

OwnLauncher::OwnLauncher()
    : mpiexec_(std::make_shared<Companion>(
          std::vector<std::string>{installed_mpiexec(), control::serve_option, text(process_id())})),
      line_(mpiexec_->channel()),
      watcher_([mpiexec = mpiexec_] {
        const int status = mpiexec->wait();
        if (status == 0) return;
        std::fflush(stdout);
        std::_Exit(status);
      }) {}

OwnLauncher::~OwnLauncher() {
  if (watcher_.joinable()) watcher_.detach();
}

void OwnLauncher::finalize() {
  line_.send({.kind = control::Kind::finalize});
  watcher_.join();
}

void OwnLauncher::abort(int status, std::string_view reason) {
  line_.send_abort(status, reason);
  watcher_.join();
}

}  // namespace weft
