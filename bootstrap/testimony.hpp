// What a rank that is getting nowhere tells its launcher.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

struct Testimony {
  enum class State {
    waiting,        // and only another rank can change that
    among_threads,  // waiting, while other threads of the program are idle but could wake
    polling,
    doomed,  // the simulator knows that nothing more will happen
  };

  struct Communicator {
    std::uint64_t context = 0;
    std::string label;
    std::uint32_t collectives = 0;  // how many this rank has started
    int members = 0;
  };

  struct Message {
    enum class Role { receive, send, buffered_send, arrival };  // a buffered send is one that --check holds back

    Role role = Role::receive;
    std::uint64_t context = 0;
    int rank = 0;  // of the other end, in the communicator
    int tag = 0;
    std::uint32_t peer_job = 0;
    int peer = 0;  // in its job
  };

  // Stands for MPI_ANY_SOURCE and MPI_ANY_TAG.
  static constexpr int any = -1;

  State state = State::waiting;
  bool is_new = true;  // something has happened since this rank's last testimony
  std::int64_t packets_out = 0;
  std::uint32_t job = 0;
  int rank = 0;
  std::string call;
  std::string place;
  std::uint64_t collective = 0;  // the context of the collective that it waits in, if any
  // The first few of each.
  std::vector<Message> awaited;
  std::vector<Message> unmatched;  // other receives, and arrivals that no receive has taken
  std::vector<Communicator> communicators;
};

std::string encode(const Testimony& testimony);
// Throws if the bytes are damaged.
Testimony decode_testimony(std::string_view encoded);

}  // namespace weft
