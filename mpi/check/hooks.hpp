// What the arguments of each call mean to the checker. hooks.txt says which call has which of these.
#pragma once

#include <optional>
#include <span>

#include "mpi/check/inspection.hpp"
#include "mpi/coll/arguments.hpp"

namespace weft {
struct Remote;
}

namespace weft::check {

// Messages and requests.
void sends(Inspection& inspection, const Buffer& data, int dest, int tag, Comm& comm, Mode mode = Mode::standard);
void receives(Inspection& inspection, const Buffer& room, int source);
void receives(Inspection& inspection, const Buffer& room, Owned<Message, MPI_Message> message);
void replaces(Inspection& inspection, const Buffer& data, int dest, int tag, int source, Comm& comm);
// Where the program can learn that a request is over, and keeps it.
void peeks(Inspection& inspection, std::span<const MPI_Request> handles);
inline void peeks(Inspection& inspection, const MPI_Request& handle) { peeks(inspection, {&handle, 1}); }
inline void starts(Inspection& inspection, std::span<const MPI_Request> handles) { inspection.starts(handles); }
inline void starts(Inspection& inspection, const MPI_Request& handle) { inspection.starts({&handle, 1}); }
inline void may_end(Inspection& inspection, std::span<const MPI_Request> handles) { inspection.may_end(handles); }
inline void may_end(Inspection& inspection, const MPI_Request& handle) { inspection.may_end({&handle, 1}); }

// Collectives.
void meets(Inspection& inspection, Comm& comm);
void meets(Inspection& inspection, int root, Comm& comm);
void broadcasts(Inspection& inspection, const Buffer& data, int root, Comm& comm);
void gathers(Inspection& inspection, const Buffer& own, const Blocks& all, int root, Comm& comm);
void gathers(Inspection& inspection, const Buffer& own, const Blocks& all, Comm& comm);
void scatters(Inspection& inspection, const Blocks& all, const Buffer& own, int root, Comm& comm);
void swaps(Inspection& inspection, const Blocks& out, const Blocks& in, Comm& comm);
void reduces(Inspection& inspection, const Reduction& reduction, int root, Comm& comm);
void reduces(Inspection& inspection, const Reduction& reduction, Comm& comm);
void reduces(Inspection& inspection, const ScatteredReduction& reduction, Comm& comm);
void swaps_with_neighbors(Inspection& inspection, const Buffer& own, const Blocks& in, Comm& comm);
void swaps_with_neighbors(Inspection& inspection, const Blocks& out, const Blocks& in, Comm& comm);

// One-sided communication.
void exposes(Inspection& inspection, Region memory);
void puts(Inspection& inspection, const Buffer& origin, const Remote& remote, Window& window);
void gets(Inspection& inspection, const Buffer& origin, const Remote& remote, Window& window);
void updates(Inspection& inspection, const Buffer& origin, const Buffer& result, const Remote& remote, const Op& op,
             Window& window);
void updates_item(Inspection& inspection, const void* origin, void* result, const Remote& remote, Window& window);
void fences(Inspection& inspection, int assertions, Window& window);
void posts(Inspection& inspection, const Group& origins, int assertions, Window& window);
void completes(Inspection& inspection, Window& window);
void awaits_origins(Inspection& inspection, Window& window);
// With no rank, all of them.
void flushes(Inspection& inspection, Window& window, std::optional<int> rank = {});
void flushes_locally(Inspection& inspection, Window& window, std::optional<int> rank = {});
void frees(Inspection& inspection, Owned<Window, MPI_Win> window);

}  // namespace weft::check
