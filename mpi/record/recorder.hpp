// Follows one rank's calls and messages for --report and --trace, and splits its time into computing, communicating and
// waiting. It only looks: a simulated rank's clock does not move for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "bootstrap/journal.hpp"
#include "mpi/core/process.hpp"
#include "mpi/record/diary.hpp"
#include "platform/flat_map.hpp"

namespace weft {

class Recorder final : public Object {
 public:
  // Null unless the launcher keeps a journal.
  static Ref<Recorder> start(Process& process);

  Recorder(Process& process, const journal::Journal& journal);

  // Around the call that holds the lock.
  void enter();
  void leave();
  // As MPI ends, or a session starts it again.
  void set_running(bool is_running);

  // A rank waits from a poll that finds nothing until one that finds something.
  void before_poll();
  void after_poll(bool happened);

  void on_send(const Send& send);
  void on_broadcast(const Peer& to, const Envelope& envelope, std::size_t bytes);
  void on_match(const Peer& from, const Envelope& envelope, std::size_t bytes);
  // One-sided. Either amount may be 0.
  void on_access(PeerId target, std::size_t bytes_out, std::size_t bytes_in);

  // For a collective that meets in shared memory, and so has no messages.
  void on_meeting(std::uint64_t context, int tag);
  void before_awaiting_member();
  void after_awaiting_member(PeerId member);

 private:
  using Time = journal::Time;

  struct OpenCall {
    std::thread::id thread;
    journal::Tally* tally;
    Time begin;
    bool is_counted = false;
  };

  // The span that is under way.
  struct Stretch {
    Time waited = 0;
    Time first_wait = 0;
    bool is_eventful = false;
  };

  journal::Tally& tally_for(const Call& call);
  void read_clock();
  void end_span();
  void publish_open_calls();
  void count_traffic(PeerId from, PeerId to, journal::Purpose purpose, std::size_t bytes);
  void note_send(journal::Kind kind, PeerId to, const Envelope& envelope, std::size_t bytes);
  void note(journal::Kind kind, PeerId peer, const Envelope& envelope, std::size_t bytes);

  const Process& process_;
  const journal::Journal& journal_;
  const PeerId self_;
  const bool is_simulated_;
  journal::Rank& own_;
  Diary diary_;
  FlatMap<journal::Tally*> tallies_;
  journal::Tally unlisted_{};   // for sites that the journal has no room for
  std::vector<OpenCall> open_;  // of all threads, in the order of their start
  Stretch stretch_;
  Envelope meeting_{};

  Time now_ = 0;
  Time simulated_computing_ = 0;
  Time simulated_communicating_ = 0;
  bool is_idle_ = false;
  bool is_polling_ = false;
  bool has_waited_ = false;  // and nothing has come since
};

// For the entry points that are not MPI's.
class RecordedCall {
 public:
  WEFT_INLINE explicit RecordedCall(const Process& process) : recorder_(process.recorder.get()) {
    if (recorder_ != nullptr) [[unlikely]] {
      recorder_->enter();
    }
  }
  RecordedCall(const RecordedCall&) = delete;
  RecordedCall& operator=(const RecordedCall&) = delete;
  WEFT_INLINE ~RecordedCall() {
    if (recorder_ != nullptr) [[unlikely]] {
      recorder_->leave();
    }
  }

 private:
  Recorder* const recorder_;
};

}  // namespace weft
