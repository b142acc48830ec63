#include "mpi/p2p/send_buffer.hpp"

#include <limits>
#include <utility>

#include "mpi/datatype/scratch.hpp"
#include "mpi/p2p/send_receive.hpp"

namespace weft {
namespace {

// Far less than MPI_BSEND_OVERHEAD, so that programs which forget it still work.
std::size_t space_for(const Buffer& buffer) { return buffer.bytes() == 0 ? 1 : buffer.bytes(); }

}  // namespace

// A copy of a message, which ends itself when it is sent.
class SendBuffer::Parcel final : public Observer {
 public:
  Parcel(SendBuffer& owner, const Buffer& buffer, int dest, int tag, Comm& comm)
      : owner_(owner),
        copy_(Scratch::packed_copy(comm.process.pool, buffer)),
        send_(comm.process.messenger(), peer_of(comm, dest), envelope_from(comm, tag), copy_.buffer(),
              SendMode::standard) {
    owner_.in_use_ += space_for(buffer);
    send_.observer = this;
  }

  void start() { send_.messenger.start(send_); }

 private:
  void on_finished(Request& /*request*/) override {
    owner_.in_use_ -= space_for(copy_.buffer());
    delete this;
  }

  SendBuffer& owner_;
  Scratch copy_;
  Send send_;
};

void SendBuffer::attach(Space space) {
  if (space_) fail(MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
  space_ = space;
}

SendBuffer::Space SendBuffer::detach() { return std::exchange(space_, std::nullopt).value_or(Space{nullptr, 0}); }

void SendBuffer::send(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (!space_) fail(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
  const std::size_t capacity =
      space_->address == MPI_BUFFER_AUTOMATIC ? std::numeric_limits<std::size_t>::max() : space_->bytes;
  const auto fits = [&] { return space_for(buffer) <= capacity - in_use_; };
  while (!fits() && comm.process.progress().poll()) continue;
  if (!fits()) {
    fail(MPI_ERR_BUFFER, "the message has ", buffer.bytes(), " bytes, but only ", capacity - in_use_, " of the ",
         capacity, " in the attached buffer are free");
  }
  if (!try_send_now(buffer, dest, tag, comm)) (new Parcel(*this, buffer, dest, tag, comm))->start();
}

}  // namespace weft
