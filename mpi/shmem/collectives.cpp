// OpenSHMEM's collectives are MPI's, on the communicator of a team or an active set.
#include "mpi/coll/collectives.hpp"

#include <numeric>
#include <vector>

#include "mpi/api/p2p_arguments.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/shmem/state.hpp"

namespace weft::shmem {
namespace {

Comm& comm_of(Shmem& state, const ActiveSet& set) {
  // Threads may use one set at once, each with a work array of its own.
  const Place work = state.thread_level == SHMEM_THREAD_MULTIPLE ? state.symmetric.find(set.work, 1) : Place{};
  const std::array<std::int64_t, 4> key{set.start, set.log_stride, set.size, work.offset};
  Ref<Comm>& comm = state.active_sets[key];
  if (comm) return *comm;
  const bool has_stride = set.log_stride >= 0 && set.log_stride < 31;
  const RankRange members{set.start, has_stride ? 1 << set.log_stride : 0, set.size};
  Context context = state.world->context.aside(Purpose::subgroup);
  for (const std::int64_t part : key) context = context.derive(part);
  if (lies_within(members, *state.world)) comm = comm_among(*state.world, members, context);
  if (comm) return *comm;
  fail(MPI_ERR_GROUP, "PE_start ", set.start, ", logPE_stride ", set.log_stride, " and PE_size ", set.size,
       " must name some of the ", state.world->size(), " PEs, this one among them");
}

template <class Body>
int among(Call call, Members members, Body body) {
  enter(call, [&](Shmem& state) {
    body(state, members.set != nullptr ? comm_of(state, *members.set) : *team_of(state, members.team).comm);
  });
  return 0;
}

Buffer checked(const char* name, const Buffer& buffer) {
  if (buffer.bytes() > 0 && buffer.base() == nullptr) fail(MPI_ERR_BUFFER, name, " is a null pointer");
  return buffer;
}

}  // namespace

int barrier(Call call, Members members) {
  quiet(call);
  return sync(call, members);
}

int sync(Call call, Members members) {
  return among(call, members, [](Shmem& /*state*/, Comm& comm) { run_collective(comm, weft::barrier); });
}

int broadcast(Call call, Members members, void* dest, const void* source, std::size_t bytes, int root) {
  return among(call, members, [&](Shmem& /*state*/, Comm& comm) {
    check_pe(comm, root, "PE_root");
    const bool is_root = comm.rank == root;
    const Buffer data = is_root ? checked("source", {source, bytes}) : checked("dest", {dest, bytes});
    run_collective(comm, bcast, data, root);
    // Only a team's root gets a copy.
    if (is_root && members.set == nullptr && dest != source) copy(data, checked("dest", {dest, bytes}));
  });
}

int collect(Call call, Members members, void* dest, const void* source, std::size_t bytes) {
  return among(call, members, [&](Shmem& /*state*/, Comm& comm) {
    std::vector<std::size_t> lengths(comm.size());
    std::vector<std::size_t> starts(comm.size());
    run_collective(comm, allgather, Buffer::of(bytes), Blocks(Buffer::of(lengths.front())));
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), std::size_t{0});
    const Blocks all(checked("dest", {dest, starts.back() + lengths.back()}), lengths.data(), starts.data());
    run_collective(comm, allgather, checked("source", {source, bytes}), all);
  });
}

int fcollect(Call call, Members members, void* dest, const void* source, std::size_t bytes) {
  return among(call, members, [&](Shmem& /*state*/, Comm& comm) {
    run_collective(comm, allgather, checked("source", {source, bytes}), Blocks(checked("dest", {dest, bytes})));
  });
}

int alltoall(Call call, Members members, const Strided& data) {
  return among(call, members, [&](Shmem& state, Comm& comm) {
    const auto blocks = [&](const char* name, const void* start, std::ptrdiff_t stride, Ref<Datatype>& type) {
      if (stride == 1) return Blocks(checked(name, {start, bytes_in(data.count, data.element_bytes)}));
      type = spaced(state, data.element_bytes, stride);
      return Blocks(checked(name, {start, data.count, *type}));
    };
    Ref<Datatype> source;
    Ref<Datatype> dest;
    run_collective(comm, weft::alltoall, blocks("source", data.source, data.source_stride, source),
                   blocks("dest", data.dest, data.dest_stride, dest));
  });
}

int reduce(Call call, Members members, void* dest, const void* source, std::size_t count, MPI_Datatype type,
           MPI_Op op) {
  return among(call, members, [&](Shmem& state, Comm& comm) {
    Datatype& element = arg::object(state.process, arg::Named{type, "type"});
    const std::size_t items = arg::count_of(arg::Named{static_cast<MPI_Count>(count), "nreduce"}, element);
    const Reducer reducer(arg::object(state.process, arg::Named{op, "op"}), element);
    run_collective(
        comm, allreduce,
        Reduction{checked("source", {source, items, element}), checked("dest", {dest, items, element}), reducer});
  });
}

}  // namespace weft::shmem
