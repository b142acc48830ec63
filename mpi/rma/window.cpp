#include "mpi/rma/window.hpp"

#include <algorithm>
#include <bit>

#include "mpi/rma/message_route.hpp"
#include "mpi/rma/one_sided.hpp"

namespace weft {
namespace {

constexpr unsigned most_recent = 256;

// It has no rank and is direct in no epoch, so nothing writes to it.
rma::Target* no_target() {
  static rma::Target none;
  return &none;
}

}  // namespace

Window::Window(Comm& parent, int its_flavor)
    : process(parent.process),
      comm(make_ref<Comm>(process, parent.group, parent.rank, parent.next_child_context(),
                          process.errhandlers.find(MPI_ERRORS_ARE_FATAL))),
      rank(parent.rank),
      size(parent.size()),
      flavor(its_flavor),
      errhandler(comm->errhandler),
      mask_(std::min(std::bit_ceil(static_cast<unsigned>(size)), most_recent) - 1),
      recent_(mask_ + 1, no_target()) {}

rma::Target* Window::look_up(int other) {
  const auto found = targets_.find(other);
  return found != targets_.end() ? recent_[other & mask_] = &found->second : nullptr;
}

rma::Target& Window::meet(int other) {
  const rma::Description description = other == rank          ? own
                                       : descriptions.empty() ? rma::ask_description(*this, other)
                                                              : descriptions[other];
  // Another thread may have been quicker.
  if (rma::Target* known = look_up(other)) return *known;
  rma::Target& made = targets_[other];
  made.rank = other;
  made.description = description;
  made.size = description.size;
  made.unit = description.unit;
  made.most_displacement = made.size / made.unit;
  if (description.memory) made.view = one_sided(process).heap.map(description.memory);
  if (other == rank) made.view.start = base;
  if (is_on_node) {
    made.seat = &seats[other];
    made.mapped = made.view.start;
  }
  return *look_up(other);
}

void Window::note_failure(Request* request, const Error& error) {
  std::unique_ptr<Error>& place = request != nullptr ? request->error : failure_;
  if (!place) place = std::make_unique<Error>(error);
}

Error rma::range_error(const Window& window, int rank) {
  return {MPI_ERR_RMA_RANGE, text("an access reaches outside the memory that rank ", rank,
                                  window.is_dynamic() ? " has attached to the window" : " has in the window")};
}

}  // namespace weft
