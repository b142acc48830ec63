#include "mpi/p2p/partitioned.hpp"

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "mpi/p2p/composite.hpp"
#include "mpi/p2p/send_receive.hpp"

namespace weft {

// The nth send to a rank with a tag belongs to that rank's nth receive, so counting gives each pair its own context.
struct PartitionedCounts : Object {
  std::map<std::tuple<bool, int, int>, std::uint64_t> made;  // by whether it sends, rank and tag
};

namespace {

class Partitioned final : public Composite {
 public:
  Partitioned(bool is_send, const Partitions& partitions, int rank, int tag, Comm& its_comm)
      : Composite(its_comm),
        sends(is_send),
        buffer_(partitions.first),
        type_(buffer_.type()),
        rank_(rank),
        is_ready_(partitions.second) {
    is_persistent = true;
    state = State::inactive;
    if (!comm->partitioned_counts) comm->partitioned_counts = make_ref<PartitionedCounts>();
    const std::uint64_t number = comm->partitioned_counts->made[{sends, rank, tag}]++;
    envelope_ = {comm->context.derive(number).partitioned(), sends ? comm->rank : rank, tag};
  }

  void restart() override {
    is_ready_.assign(is_ready_.size(), false);
    unready_ = sends ? is_ready_.size() : 0;
    if (unready_ == 0) transfer();
  }

  void cancel() override { refuse(MPI_ERR_REQUEST, "a partitioned request cannot be cancelled"); }
  // The standard leaves this field unset, but programs written for MPICH read it.
  void query(MPI_Status* status) override {
    if (status != MPI_STATUS_IGNORE) status->MPI_ERROR = MPI_SUCCESS;
  }
  bool is_owed_to_others() const override { return sends && unready_ == 0; }

  void check_partition(int partition) const {
    if (partition >= 0 && partition < std::ssize(is_ready_)) return;
    refuse(MPI_ERR_ARG,
           text("partition is ", partition, ", but the request has partitions 0 to ", std::ssize(is_ready_) - 1));
  }

  void mark_ready(int partition) {
    check_partition(partition);
    if (state == State::inactive) refuse(MPI_ERR_REQUEST, "the request is not active; call MPI_Start first");
    if (is_ready_[partition]) refuse(MPI_ERR_ARG, text("partition ", partition, " was marked ready before"));
    is_ready_[partition] = true;
    if (--unready_ == 0) transfer();
  }

  const bool sends;

 private:
  void transfer() {
    if (rank_ == MPI_PROC_NULL) return await(receive_from_nobody(comm->process));
    await(sends ? start_send(buffer_, peer_of(*comm, rank_), envelope_, *comm, SendMode::standard)
                : start_receive(buffer_, envelope_, *comm));
  }

  Buffer buffer_;
  Ref<Datatype> type_;
  int rank_;
  Envelope envelope_{};
  std::vector<bool> is_ready_;
  std::size_t unready_ = 0;
};

Partitioned& find_partitioned(const Process& process, MPI_Request handle, bool sends) {
  Request* request = process.requests.find(handle);
  auto* partitioned = dynamic_cast<Partitioned*>(request);
  if (partitioned != nullptr && partitioned->sends == sends) return *partitioned;
  const std::string cause = text("the request was not made by ", sends ? "MPI_Psend_init" : "MPI_Precv_init");
  if (request != nullptr) request->refuse(MPI_ERR_REQUEST, cause);
  fail(MPI_ERR_REQUEST, cause);
}

}  // namespace

Request* psend_init(const Partitions& partitions, int dest, int tag, Comm& comm, const Info& /*hints*/) {
  return new (comm.process.pool) Partitioned(true, partitions, dest, tag, comm);
}

Request* precv_init(const Partitions& partitions, int source, int tag, Comm& comm, const Info& /*hints*/) {
  return new (comm.process.pool) Partitioned(false, partitions, source, tag, comm);
}

void pready_range(Process& process, int first, int last, MPI_Request handle) {
  Partitioned& request = find_partitioned(process, handle, true);
  request.check_partition(first);
  request.check_partition(last);
  for (int partition = first; partition <= last; ++partition) request.mark_ready(partition);
}

void pready_list(Process& process, std::span<const int> partitions, MPI_Request handle) {
  Partitioned& request = find_partitioned(process, handle, true);
  for (const int partition : partitions) request.mark_ready(partition);
}

bool parrived(Process& process, MPI_Request handle, int partition) {
  if (handle == MPI_REQUEST_NULL) return true;
  const Partitioned& request = find_partitioned(process, handle, false);
  request.check_partition(partition);
  return process.progress().test([&] { return !request.is_pending(); });
}

}  // namespace weft
