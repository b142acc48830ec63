#include "bootstrap/deadlock.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "bootstrap/rank_table.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

using Message = Testimony::Message;
using Role = Message::Role;

constexpr std::size_t most_steps_of_cycle = 5;
constexpr std::string_view world = "MPI_COMM_WORLD";

bool is_finalizing(const Testimony& rank) { return rank.call == "MPI_Finalize" || rank.call == "shmem_finalize"; }

const Testimony::Communicator* communicator(const Testimony& rank, std::uint64_t context) {
  const auto found = std::ranges::find(rank.communicators, context, &Testimony::Communicator::context);
  return found != rank.communicators.end() ? &*found : nullptr;
}

std::string label_of(const Testimony& rank, std::uint64_t context) {
  const Testimony::Communicator* found = communicator(rank, context);
  return found != nullptr ? found->label : "a freed communicator";
}

bool has_peer(const Message& message, const Testimony& rank) {
  return message.peer == Testimony::any || (message.peer_job == rank.job && message.peer == rank.rank);
}

Phrase number_or(int number, std::string_view wildcard) {
  return number == Testimony::any ? Phrase().add(wildcard) : Phrase().add(number);
}

class Inquiry {
 public:
  explicit Inquiry(std::span<const StuckJob> jobs) : jobs_(jobs) {
    for_each_rank([&](const StuckJob& /*job*/, const Testimony& rank) {
      ++waiting_;
      for (const Testimony::Communicator& comm : rank.communicators) {
        started_[comm.context][comm.collectives].push_back(&rank);
      }
    });
  }

  std::string who_waits() const {
    std::size_t all = 0;
    for (const StuckJob& job : jobs_) all += job.ranks.size();
    if (all == 1) return "the only rank is waiting";
    if (waiting_ == all) return text("all ", all, " ranks are waiting");
    return text(waiting_, " of ", all, " ranks ", waiting_ == 1 ? "is" : "are", " waiting, the rest have ended,");
  }

  std::string lines() {
    RankTable table;
    for_each_rank([&](const StuckJob& job, const Testimony& rank) {
      table.add(job.name, static_cast<int>(job.ranks.size()), rank.rank, state_of(rank));
    });
    return table.lines() + cycle();
  }

 private:
  template <class Visit>
  void for_each_rank(Visit visit) const {
    for (const StuckJob& job : jobs_) {
      for (const Testimony* rank : job.ranks) {
        if (rank != nullptr) visit(job, *rank);
      }
    }
  }

  const StuckJob* job_with(std::uint32_t id) const {
    const auto found = std::ranges::find(jobs_, id, &StuckJob::id);
    return found != jobs_.end() ? &*found : nullptr;
  }

  const Testimony* peer_of(const Message& message) const {
    const StuckJob* job = job_with(message.peer_job);
    return job != nullptr && message.peer >= 0 && message.peer < std::ssize(job->ranks) ? job->ranks[message.peer]
                                                                                        : nullptr;
  }

  std::string job_name(std::uint32_t id) const { return job_with(id) != nullptr ? job_with(id)->name : ""; }
  Phrase name_of(std::uint32_t job, int rank) const { return Phrase().add(job_name(job), "rank ", rank); }

  Phrase state_of(const Testimony& rank) {
    Phrase state;
    state.add(rank.state == Testimony::State::polling ? "polls with " : "", rank.call);
    const bool has_request = rank.call.starts_with("MPI_Wait");
    for (const Message& message : rank.awaited) {
      const bool receives = message.role == Role::receive;
      if (has_request) state.add(&message == rank.awaited.data() ? " for " : " and ", receives ? "receive" : "send");
      state.add(receives ? "(source=" : "(dest=", number_or(message.rank, "MPI_ANY_SOURCE"),
                ", tag=", number_or(message.tag, "MPI_ANY_TAG"), ", ", label_of(rank, message.context), ")");
    }
    const bool is_in_collective = rank.collective != 0 && !is_finalizing(rank);
    if (is_in_collective) state.add(has_request ? " for collective(" : "(", label_of(rank, rank.collective), ")");
    state.add(" at ", rank.place);
    if (!rank.awaited.empty()) state.add("\n", near_miss(rank, rank.awaited.front()));
    if (is_in_collective) state.add("\n", absentees(rank));
    return state;
  }

  Phrase near_miss(const Testimony& rank, const Message& awaited) {
    const Testimony* peer = peer_of(awaited);
    if (const std::optional<Phrase> found = awaited.role == Role::receive ? other_send(rank, awaited)
                                            : peer != nullptr             ? other_receive(rank, awaited, *peer)
                                                                          : std::nullopt) {
      return *found;
    }
    if (awaited.peer == Testimony::any) return {};
    Phrase remark = name_of(awaited.peer_job, awaited.peer);
    if (peer == nullptr) return remark.add(" has ended");
    const Testimony::Communicator* ours = communicator(rank, awaited.context);
    const Testimony::Communicator* theirs = communicator(*peer, awaited.context);
    if (ours != nullptr && theirs != nullptr && theirs->collectives > ours->collectives) {
      return remark.add(" has started a collective on ", ours->label,
                        " that this rank has not; a send or receive never matches one");
    }
    if (is_finalizing(*peer)) {
      remark.add(" is already in ", peer->call);
      if (awaited.role == Role::receive) return remark;
      return remark.add(", so this message is never received; receive it, or do not send it");
    }
    if (awaited.role == Role::buffered_send) {
      return Phrase().add("this send works only while MPI buffers it, and --check does not; ",
                          "receive first on one side, or use MPI_Sendrecv or MPI_Isend");
    }
    if (awaited.role == Role::send && !peer->awaited.empty() && peer->awaited.front().role != Role::receive) {
      return remark.add(" is sending too; a send may wait for its receive, so receive first on one side, ",
                        "or use MPI_Sendrecv or MPI_Isend");
    }
    if (ours != nullptr && ours->label != world && awaited.peer != awaited.rank) {
      return Phrase().add("that is ", remark, " of ", world);
    }
    return {};
  }

  // A message that has come, and that the receive just fails to take.
  std::optional<Phrase> other_send(const Testimony& rank, const Message& receive) const {
    std::optional<Phrase> from_another;
    for (const Message& arrival : rank.unmatched) {
      if (arrival.role != Role::arrival) continue;
      Phrase remark = name_of(arrival.peer_job, arrival.peer).add(" did send to rank ", rank.rank);
      const bool is_from_source = receive.peer == Testimony::any || receive.peer == arrival.peer;
      if (is_from_source && arrival.context == receive.context) return remark.add(", but with tag ", arrival.tag);
      if (is_from_source) return remark.add(", but on ", label_of(rank, arrival.context));
      if (!from_another && arrival.context == receive.context && arrival.tag == receive.tag) {
        from_another = remark.add(" with this tag, but is not the source");
      }
    }
    return from_another;
  }

  std::optional<Phrase> other_receive(const Testimony& rank, const Message& send, const Testimony& peer) const {
    for (const std::vector<Message>* list : {&peer.awaited, &peer.unmatched}) {
      for (const Message& receive : *list) {
        if (receive.role != Role::receive || !has_peer(receive, rank)) continue;
        Phrase remark = name_of(peer.job, peer.rank).add(" does receive from rank ", rank.rank);
        if (receive.context == send.context) return remark.add(", but with tag ", receive.tag);
        return remark.add(", but on ", label_of(peer, receive.context));
      }
    }
    return std::nullopt;
  }

  // The members that have started fewer collectives on the communicator than `rank`, which waits in one.
  std::vector<const Testimony*> laggards(const Testimony& rank) const {
    std::vector<const Testimony*> found;
    const Testimony::Communicator* comm = communicator(rank, rank.collective);
    if (comm == nullptr) return found;
    for (const auto& [count, ranks] : started_.at(comm->context)) {
      if (count < comm->collectives) found.insert(found.end(), ranks.begin(), ranks.end());
    }
    return found;
  }

  struct Absence {
    std::string remark;
    const Testimony* first = nullptr;
  };

  // Thousands of ranks may wait in one collective, so each is looked into once.
  const Absence& absence_for(const Testimony& rank) {
    const Testimony::Communicator* comm = communicator(rank, rank.collective);
    const auto [entry, is_new] = absences_.try_emplace({rank.collective, comm != nullptr ? comm->collectives : 0});
    Absence& absence = entry->second;
    if (!is_new || comm == nullptr) return absence;
    const std::vector<const Testimony*> absent = laggards(rank);
    if (absent.empty()) {
      // A rank does not tell of every communicator that it has.
      if (std::ssize(started_.at(comm->context).at(comm->collectives)) < comm->members) return absence;
      absence.remark = "every member has started as many collectives here, so their kinds, roots or amounts differ";
      return absence;
    }
    absence.first = absent.front();
    std::vector<int> ranks;
    for (const Testimony* laggard : absent) {
      if (laggard->job == absence.first->job) ranks.push_back(laggard->rank);
    }
    std::ranges::sort(ranks);
    const bool is_one = ranks.size() == 1;
    absence.remark = text(job_name(absence.first->job), is_one ? "rank " : "ranks ", list_of_ranks(ranks),
                          is_finalizing(*absence.first) ? " skipped this collective"
                          : is_one                      ? " has not reached this collective"
                                                        : " have not reached this collective",
                          ", which every member must call");
    return absence;
  }
  const std::string& absentees(const Testimony& rank) { return absence_for(rank).remark; }

  const Testimony* awaited_rank(const Testimony& rank) {
    if (!rank.awaited.empty()) return peer_of(rank.awaited.front());
    return rank.collective != 0 && !is_finalizing(rank) ? absence_for(rank).first : nullptr;
  }

  std::vector<const Testimony*> find_cycle() {
    std::set<const Testimony*> seen;
    std::vector<const Testimony*> cycle;
    for_each_rank([&](const StuckJob& /*job*/, const Testimony& start) {
      if (!cycle.empty()) return;
      const Testimony* next = &start;
      for (; next != nullptr && seen.insert(next).second; next = awaited_rank(*next)) cycle.push_back(next);
      cycle.erase(cycle.begin(), std::ranges::find(cycle, next));
    });
    return cycle;
  }

  std::string cycle() {
    const std::vector<const Testimony*> ranks = find_cycle();
    if (ranks.empty()) return "";
    const auto name = [&](std::size_t index) {
      const Testimony& rank = *ranks[index % ranks.size()];
      return text(job_name(rank.job), "rank ", rank.rank);
    };
    if (ranks.size() == 1) return text("\n  ", name(0), " waits for itself");
    std::string line = text("\n  each waits for the next: ", name(0));
    for (std::size_t step = 1; step <= ranks.size(); ++step) {
      const bool is_shown = ranks.size() <= most_steps_of_cycle || step < 3 || step + 1 >= ranks.size();
      if (is_shown || step == 3) line += text(" -> ", is_shown ? name(step) : "...");
    }
    return line;
  }

  const std::span<const StuckJob> jobs_;
  std::size_t waiting_ = 0;
  // For each communicator, the ranks by how many collectives they have started on it.
  std::map<std::uint64_t, std::map<std::uint32_t, std::vector<const Testimony*>>> started_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, Absence> absences_;
};

}  // namespace

std::string explain_deadlock(std::span<const StuckJob> jobs) {
  Inquiry inquiry(jobs);
  return text("deadlock: ", inquiry.who_waits(), " and no message is on its way", inquiry.lines());
}

std::string explain_suspicion(std::span<const StuckJob> jobs, int seconds) {
  return text("no message has moved for ", seconds,
              " seconds, and every rank waits or polls; this may be a deadlock, but the job goes on",
              Inquiry(jobs).lines());
}

}  // namespace weft
