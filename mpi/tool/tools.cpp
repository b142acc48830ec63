#include "mpi/tool/tools.hpp"

#include "mpi/core/lifecycle.hpp"

namespace weft {

int t_init_thread(Process& process, int required) {
  if (required == MPI_THREAD_MULTIPLE) admit_threads(process);
  if (!process.tools) process.tools = make_ref<Tools>(process);
  ++process.tools->users;
  return required;
}

void t_finalize(Tools& tools) {
  if (--tools.users > 0) return;
  const auto retire_all = [](auto& registry) { registry.for_each([&](auto& object) { registry.retire(object); }); };
  retire_all(tools.controls);
  retire_all(tools.meters);
  retire_all(tools.sessions);
}

void tell(WantedText place, std::string_view value) {
  if (place.size == nullptr) return;
  if (place.buffer == nullptr) *place.size = 0;
  SizedText{place.buffer, *place.size}.write(value);
}

}  // namespace weft
