#include "mpi/coll/hardware.hpp"

#include <algorithm>

#include "mpi/coll/cost_model.hpp"

namespace weft {
namespace {

template <class Action>
void for_each_part(const Buffer& bytes, std::size_t most, Action action) {
  for (std::size_t offset = 0; offset < bytes.bytes(); offset += most) {
    action(Buffer(bytes.start() + offset, std::min(most, bytes.bytes() - offset)));
  }
}

}  // namespace

// A broadcast packet may overtake others, so it never shares a context with them. The only exception is a synchronous
// send below, and that has matched before the next batch starts.
Round Round::for_hardware() const {
  Round apart = *this;
  apart.context_ = Context::from_bits(context_).derive("hardware").collective();
  return apart;
}

void Round::send_to_all(const Buffer& bytes) const {
  Process& process = exchange_->process();
  Messenger& messenger = process.messenger();
  const Envelope envelope{context_, comm_->rank, exchange_->tag()};
  const NodeRun ranks{(*comm_->peers)[in_comm(0)].rank, size_};
  if (Request* request = messenger.try_broadcast(ranks, envelope, bytes.region(0, bytes.bytes()))) {
    return exchange_->adopt(*request);
  }
  // Some rank is far behind. Waiting for it this way bounds what it has to hold.
  for_each_part(bytes, process.device->traits().max_packet, [&](const Buffer& packet) {
    for (int distance = 1; distance < size_; ++distance) {
      Peer& peer = messenger.peer((*comm_->peers)[in_comm(after(distance))]);
      auto* send = new (process.pool) Send(messenger, peer, envelope, packet, SendMode::synchronous);
      exchange_->adopt(*send);
      messenger.start(*send);
    }
  });
}

Task bcast_by_hardware(Round round, Buffer data, int root) {
  round = round.for_hardware();
  const Scratch packed = data.is_contiguous() ? Scratch() : Scratch(round.pool(), data.bytes());
  const Buffer bytes = data.is_contiguous() ? Buffer(data.start(), data.bytes()) : packed.buffer();
  const std::size_t packet_bytes = round.comm().process.device->traits().max_packet;
  if (round.rank() != root) {
    for_each_part(bytes, packet_bytes, [&](const Buffer& packet) { round.receive(packet, root); });
    co_await round;
    if (!data.is_contiguous()) copy(bytes, data);
    co_return;
  }
  if (!data.is_contiguous()) copy(data, bytes);
  const std::size_t batch = std::max<std::size_t>(1, hardware_batch_bytes / packet_bytes) * packet_bytes;
  for (std::size_t offset = 0; offset < bytes.bytes(); offset += batch) {
    round.send_to_all(Buffer(bytes.start() + offset, std::min(batch, bytes.bytes() - offset)));
    co_await round;
  }
}

}  // namespace weft
