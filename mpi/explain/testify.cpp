#include "mpi/explain/testify.hpp"

#include <algorithm>
#include <unordered_map>

#include "mpi/coll/driver.hpp"
#include "mpi/rma/window.hpp"
#include "platform/places.hpp"

namespace weft {
namespace {

using Role = Testimony::Message::Role;

constexpr std::size_t most_awaited = 2;
constexpr std::size_t most_unmatched = 32;
constexpr std::size_t most_idle_communicators = 32;

std::string label_of(const Comm& comm) {
  if (!comm.name.empty()) return printable(comm.name);
  return text(comm.is_inter() ? "an intercommunicator" : "a communicator", " of ", comm.size());
}

class Witness {
 public:
  Witness(Process& process, const Awaited& awaited) : process_(process) {
    process.comms.for_each([&](const Comm& comm) { comms_.emplace(comm.context.point_to_point(), &comm); });
    if (awaited.request != nullptr) add_request(*awaited.request);
    for (const MPI_Request handle : awaited.any_of) {
      const Request* request = process.requests.find(handle);
      if (request != nullptr && request->is_pending()) add_request(*request);
    }
    if (awaited.probed) {
      add_receive(testimony_.awaited, *awaited.probed);
    } else if (awaited.comm != nullptr) {
      add_collective(*awaited.comm);
    }
  }

  Testimony finish() && {
    const Messenger& messenger = process_.messenger();
    for (const Send* send : messenger.open_sends()) {
      const Role role = send->is_held_by_check ? Role::buffered_send : Role::send;
      if (is_awaited(*send)) add(testimony_.awaited, role, send->envelope, send->peer.link.peer());
    }
    messenger.unexpected().for_each([&](const Arrival& arrival) {
      add(testimony_.unmatched, Role::arrival, arrival.envelope, arrival.peer.link.peer());
    });
    messenger.posted().for_each([&](const Receive& receive) {
      add_receive(is_awaited(receive) ? testimony_.awaited : testimony_.unmatched, receive.envelope);
    });
    std::size_t idle = 0;
    const auto mention_idle = [&](const Comm& comm) {
      if (idle++ < most_idle_communicators) mention(comm);
    };
    process_.comms.for_each(mention_idle);
    process_.windows.for_each([&](const Window& window) { mention_idle(*window.comm); });
    return std::move(testimony_);
  }

 private:
  void add_request(const Request& request) {
    if (request.comm) comms_.emplace(request.comm->context.point_to_point(), request.comm.get());
    if (dynamic_cast<const CollectiveRequest*>(&request) != nullptr) add_collective(*request.comm);
    requests_.push_back(dynamic_cast<const void*>(&request));
  }

  void add_collective(const Comm& comm) {
    testimony_.collective = comm.context.point_to_point();
    mention(comm);
  }

  // A persistent request observes the one that does its work.
  bool is_awaited(const Request& request) const {
    return std::ranges::any_of(requests_, [&](const void* awaited) {
      return awaited == dynamic_cast<const void*>(&request) || awaited == dynamic_cast<const void*>(request.observer);
    });
  }

  void mention(const Comm& comm) {
    const std::uint64_t context = comm.context.point_to_point();
    if (std::ranges::count(testimony_.communicators, context, &Testimony::Communicator::context) != 0) return;
    const int members = comm.size() + (comm.is_inter() ? comm.peers->size() : 0);
    testimony_.communicators.push_back({context, label_of(comm), comm.collectives_started(), members});
  }

  void add_receive(std::vector<Testimony::Message>& list, const Envelope& pattern) {
    const auto found = comms_.find(pattern.context);
    if (found == comms_.end()) return;
    const bool is_any = pattern.source == MPI_ANY_SOURCE;
    add(list, Role::receive, pattern, is_any ? PeerId{0, Testimony::any} : (*found->second->peers)[pattern.source]);
  }

  // The library's own messages have other contexts, and would mean nothing to the reader.
  void add(std::vector<Testimony::Message>& list, Role role, const Envelope& envelope, PeerId peer) {
    const auto found = comms_.find(envelope.context);
    if (found == comms_.end() || list.size() == (&list == &testimony_.awaited ? most_awaited : most_unmatched)) return;
    const Comm& comm = *found->second;
    mention(comm);
    list.push_back({role, envelope.context, comm.peers->rank_of(peer).value_or(Testimony::any),
                    envelope.tag == MPI_ANY_TAG ? Testimony::any : envelope.tag, peer.job, peer.rank});
  }

  Process& process_;
  std::unordered_map<std::uint64_t, const Comm*> comms_;
  std::vector<const void*> requests_;
  Testimony testimony_;
};

}  // namespace

Testimony testify(Process& process, const Awaited& awaited) {
  Testimony testimony = Witness(process, awaited).finish();
  const Call call = process.lock.call;
  testimony.call = call.name != nullptr ? call.name : "an MPI call";
  testimony.place = place_of(call.site);
  testimony.job = process.self().job;
  testimony.rank = process.self().rank;
  testimony.packets_out = process.device->packets_out();
  return testimony;
}

}  // namespace weft
