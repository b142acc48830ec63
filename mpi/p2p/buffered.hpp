// The calls of buffered mode. The owner of a buffer is a Process, a Session or a Comm.
#pragma once

#include <cstddef>
#include <memory>

#include "mpi/core/process.hpp"
#include "mpi/p2p/send_buffer.hpp"

namespace weft {

void bsend(const Buffer& buffer, int dest, int tag, Comm& comm);

inline Request* ibsend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  bsend(buffer, dest, tag, comm);
  return &comm.process.finished_send;
}

inline Process& process_of(Process& process) { return process; }
inline Process& process_of(const auto& owner) { return owner.process; }

SendBuffer& send_buffer_of(auto& owner) {
  if (!owner.send_buffer) owner.send_buffer = make_ref<SendBuffer>();
  return *owner.send_buffer;
}

void buffer_attach(auto& owner, SendBuffer::Space space) { send_buffer_of(owner).attach(space); }

Request* buffer_iflush(auto& owner) {
  auto* request = new (process_of(owner).pool) Request;
  send_buffer_of(owner).flush(*request);
  return request;
}

void buffer_flush(auto& owner) {
  const std::unique_ptr<Request> request(buffer_iflush(owner));
  process_of(owner).progress().wait(*request);
}

std::size_t buffer_detach(auto& owner, void*& address) {
  buffer_flush(owner);
  const SendBuffer::Space space = send_buffer_of(owner).detach();
  address = space.address;
  return space.bytes;
}

}  // namespace weft
