#include "devices/sim/remote_access.hpp"

#include <array>
#include <bit>
#include <utility>

namespace weft {
namespace {

using sim::Adapter;
using Action = Adapter::Action;

std::array<Region, 1> regions_of(std::uint64_t& word) { return {{{reinterpret_cast<std::byte*>(&word), sizeof word}}}; }

}  // namespace

// Those of a ConnectX adapter.
RemoteAccess::Limits SimRemoteAccess::limits() const {
  return {
      .has_atomics = endpoint_.model().network.atomics.present, .most_regions = 30, .most_bytes = std::size_t{1} << 30};
}

std::optional<RemoteKey> SimRemoteAccess::register_memory(Region region, Rights rights) {
  unsigned allowed = 0;
  if (rights.get) allowed |= Adapter::right_to(Action::get);
  if (rights.put) allowed |= Adapter::right_to(Action::put);
  if (rights.atomics) allowed |= Adapter::right_to(Action::fetch_and_add) | Adapter::right_to(Action::compare_and_swap);
  return RemoteKey{.address = reinterpret_cast<std::uintptr_t>(region.data),
                   .token = endpoint_.expose({region.data, region.size}, allowed)};
}

Result SimRemoteAccess::put(PeerId peer, std::span<const Region> from, RemoteKey to, Completion& completion) {
  return start({.action = Action::put}, peer, from, to, completion);
}

Result SimRemoteAccess::get(PeerId peer, std::span<const Region> to, RemoteKey from, Completion& completion) {
  return start({.action = Action::get}, peer, to, from, completion);
}

Result SimRemoteAccess::fetch_and_add(PeerId peer, RemoteKey word, std::uint64_t addend, std::uint64_t& before,
                                      Completion& completion) {
  if (!limits().has_atomics) return Result::failed;
  return start({.action = Action::fetch_and_add, .operand = addend}, peer, regions_of(before), word, completion);
}

Result SimRemoteAccess::compare_and_swap(PeerId peer, RemoteKey word, std::uint64_t expected, std::uint64_t desired,
                                         std::uint64_t& before, Completion& completion) {
  if (!limits().has_atomics) return Result::failed;
  return start({.action = Action::compare_and_swap, .operand = desired, .expected = expected}, peer, regions_of(before),
               word, completion);
}

Result SimRemoteAccess::flush(PeerId peer, Completion& completion) {
  return start({.action = Action::flush}, peer, {}, {}, completion);
}

Result SimRemoteAccess::start(Adapter::Operation operation, PeerId peer, std::span<const Region> memory, RemoteKey key,
                              Completion& completion) {
  if (!reaches(peer) || memory.size() > limits().most_regions) return Result::failed;
  operation.peer = peer.rank;
  operation.ticket = &completion;
  operation.key = key.token;
  operation.address = key.address;
  operation.memory.reserve(memory.size());
  for (const Region& region : memory) operation.memory.emplace_back(region.data, region.size);
  bool is_over = false;
  endpoint_.offload(operation.action,
                    [&](Adapter& adapter, sim::Time now) { is_over = adapter.start(std::move(operation), now); });
  return is_over ? Result::done : Result::pending;
}

void SimRemoteAccess::broadcast(NodeRun ranks, const Header& header, Region body, Completion& completion) {
  endpoint_.offload(Action::broadcast, [&](Adapter& adapter, sim::Time now) {
    adapter.broadcast(ranks.first_rank, ranks.count, std::bit_cast<sim::Label>(header), {body.data, body.size},
                      &completion, now);
  });
}

bool SimRemoteAccess::report() {
  const auto news = endpoint_.take_adapter_news();
  if (!news) return false;
  for (const Adapter::Outcome& outcome : *news) {
    Completion& completion = *static_cast<Completion*>(outcome.ticket);
    if (outcome.failure.empty()) {
      completion.on_complete();
    } else {
      completion.on_failure(outcome.failure);
    }
  }
  return true;
}

}  // namespace weft
