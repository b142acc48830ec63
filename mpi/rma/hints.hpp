// A window's hints and attributes, and its error handler.
#pragma once

#include <cstddef>

#include "mpi/core/keyval.hpp"
#include "mpi/rma/window.hpp"

namespace weft {

// A hint that `info` does not name, or names with a value that the standard does not know, keeps its value. So does
// one that shaped the window.
void win_set_info(Window& window, const Info& info);
inline Ref<Info> win_get_info(const Window& window) { return info_dup(*window.hints); }
inline Ref<Group> win_get_group(const Window& window) { return window.comm->group; }

// Its requests have their errors taken by its communicator.
inline void win_set_errhandler(Window& window, Errhandler& errhandler) {
  window.comm->errhandler = window.errhandler = &errhandler;
}

// Windows have the predefined attributes besides, whose keys are no Keyval.
struct AnyWinKey {
  int number;
  const Keyval* made;  // null for a predefined one
};
constexpr bool is_predefined_win_key(int number) { return number >= MPI_WIN_BASE && number <= MPI_WIN_MODEL; }
bool win_get_attr(Window& window, AnyWinKey key, void*& value);

namespace rma {

Ref<Info> initial_hints(const Info& given, int flavor);
std::size_t accumulate_granularity(const Info& hints);
bool allows_gaps(const Info& hints);
std::size_t alignment_in(const Info& hints);

}  // namespace rma
}  // namespace weft
