// How processes that share no communicator yet tell each other things: two leaders swap a note, and each passes what
// it got to its own side.
#pragma once

#include <string>
#include <string_view>

#include "mpi/comm/comm.hpp"

namespace weft {

// Both leaders give the same `channel`. Swaps between them on one channel pair up in order.
std::string swap_notes(Process& process, Context channel, PeerId other_leader, std::string_view note);

// Collective: the `note` of `leader`.
std::string share_note(Comm& comm, int leader, std::string note);

// Collective over an intercommunicator: the `note` of the other side's rank 0.
std::string swap_sides(Comm& inter, Context channel, std::string_view note);

// A strided group takes a few bytes, whatever its size.
std::string encode_group(const Group& group);
Ref<Group> decode_group(std::string_view note);

// A context that no other process, and no other call here, will make.
Context unique_context(Process& process);

// For a constructor that only the members of `group` call: a communicator for their own messages, which stay apart
// from those of other groups on `channel`.
Ref<Comm> meeting_of(Process& process, Group& group, Context channel);

}  // namespace weft
