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
      : owner_(&owner),
        orphans_(comm.process.orphans),
        number_(++owner.parcels_made_),
        copy_(Scratch::packed_copy(comm.process.pool, buffer)),
        send_(comm.process.messenger(), peer_of(comm, dest), envelope_from(comm, tag), copy_.buffer(),
              SendMode::standard) {
    owner.in_use_ += space_for(buffer);
    owner.under_way_.insert(number_);
    orphans_.add_owed(1);
    send_.observer = this;
  }

  void start() { send_.messenger.start(send_); }

 private:
  void on_finished(Request& /*request*/) override {
    owner_->in_use_ -= space_for(copy_.buffer());
    owner_->under_way_.erase(number_);
    owner_->finish_flushes();
    orphans_.add_owed(-1);
    delete this;
  }

  Ref<SendBuffer> owner_;
  Orphans& orphans_;
  std::uint64_t number_;
  Scratch copy_;
  Send send_;
};

void SendBuffer::flush(Request& request) {
  flushes_.emplace_back(&request, parcels_made_);
  finish_flushes();
}

void SendBuffer::finish_flushes() {
  std::erase_if(flushes_, [&](const std::pair<Request*, std::uint64_t>& flush) {
    if (!under_way_.empty() && *under_way_.begin() <= flush.second) return false;
    flush.first->finish();
    return true;
  });
}

void SendBuffer::attach(Space space) {
  if (space_) fail(MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
  space_ = space;
}

SendBuffer::Space SendBuffer::detach() { return std::exchange(space_, std::nullopt).value_or(Space{nullptr, 0}); }

void SendBuffer::send(const Buffer& buffer, int dest, int tag, Comm& comm) {
  const Space space = space_.value_or(Space{});
  const std::size_t capacity =
      space.address == MPI_BUFFER_AUTOMATIC ? std::numeric_limits<std::size_t>::max() : space.bytes;
  const auto fits = [&] { return in_use_ <= capacity && space_for(buffer) <= capacity - in_use_; };
  while (!fits() && comm.process.progress().poll()) continue;
  if (!fits()) {
    fail(MPI_ERR_BUFFER, "the message has ", buffer.bytes(), " bytes, but only ", capacity - in_use_, " of the ",
         capacity, " in the attached buffer are free");
  }
  if (!try_send_now(buffer, dest, tag, comm)) (new Parcel(*this, buffer, dest, tag, comm))->start();
}

}  // namespace weft
