// Making and freeing windows, and the memory for them.
#pragma once

#include <mpi.h>

#include <cstddef>

#include "mpi/rma/window.hpp"

namespace weft {

void* alloc_mem(Process& process, std::size_t bytes, const Info& hints);
void free_mem(Process& process, void* base);

Ref<Window> win_create(Region memory, MPI_Aint unit, const Info& hints, Comm& comm);
Ref<Window> win_allocate(std::size_t bytes, MPI_Aint unit, const Info& hints, Comm& comm, void*& base);
Ref<Window> win_allocate_shared(std::size_t bytes, MPI_Aint unit, const Info& hints, Comm& comm, void*& base);
Ref<Window> win_create_dynamic(const Info& hints, Comm& comm);
// Collective. It ends a window that has no handle.
void close_window(Window& window);
void win_free(Process& process, Owned<Window, MPI_Win> window);

void win_attach(Window& window, Region memory);
void win_detach(Window& window, const void* base);

// Returns the displacement unit. Memory that this rank cannot load and store has no size.
MPI_Aint win_shared_query(Window& window, int rank, MPI_Aint& bytes, void*& base);

// For the end of MPI: no thread serves the windows that the program has left.
void stop_serving_windows(Process& process);

}  // namespace weft
