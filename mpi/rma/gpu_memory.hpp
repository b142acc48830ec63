// A rank's own window where that lies on a GPU.
#pragma once

#include "mpi/rma/window.hpp"

namespace weft::rma {

// Does an access to this rank's part of `window`, on the host or on a GPU.
void perform_at_home(Window& window, const Verb& verb, const Piece& piece, const std::byte* source, std::byte* result);

}  // namespace weft::rma
