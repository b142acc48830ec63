#include "mpi/coll/on_node.hpp"

#include <algorithm>

#include "mpi/coll/pieces.hpp"
#include "mpi/coll/tree.hpp"
#include "mpi/record/recorder.hpp"
#include "platform/copy.hpp"

namespace weft {
namespace {

constexpr std::size_t worth_comparing = 1024;
// When the other ranks' vectors add up to more than this, sharing the work out is worth a second step.
constexpr std::size_t worth_sharing_out = 8192;

// How much of `data` lies within the `bytes` from `offset` on.
std::size_t overlap(const Buffer& data, std::size_t offset, std::size_t bytes) {
  return std::min(bytes, data.bytes() - std::min(offset, data.bytes()));
}

WEFT_INLINE void write(const Buffer& data, std::size_t offset, std::size_t bytes, std::byte* stage) {
  bytes = overlap(data, offset, bytes);
  if (bytes >= worth_comparing && data.is_contiguous()) return copy_changed_lines(stage, data.start() + offset, bytes);
  if (bytes > 0) data.pack(offset, stage, bytes);
}

WEFT_INLINE void read(const Buffer& data, std::size_t offset, std::size_t bytes, const std::byte* stage) {
  bytes = overlap(data, offset, bytes);
  if (bytes > 0) data.unpack(offset, stage, bytes);
}

// Items keep their layout on a stage, so that they can be combined where they lie.
WEFT_INLINE void write_items(const Buffer& items, std::byte* stage) {
  if (items.is_contiguous()) return write(items, 0, items.bytes(), stage);
  copy(items, Buffer(stage, items.count(), *items.type()));
}

WEFT_INLINE void read_items(const Buffer& items, const std::byte* stage) {
  copy(Buffer(stage, items.count(), *items.type()), items);
}

// Combines all ranks' items on a stage, grouped as the algorithms over messages group them.
class Fold {
 public:
  // `own` holds the items that this rank's part of the stage stands for.
  Fold(Hall& hall, const Reducer& reducer, Hall::Stage stage, const Buffer& own)
      : hall_(hall), reducer_(reducer), players_(hall.size()), stage_(stage), own_(own), type_(*own.type()) {}

  // Puts the result for `count` items from item `first` on at `out`.
  WEFT_INLINE void into(std::byte* out, std::size_t first, std::size_t count) {
    const auto extent = static_cast<std::size_t>(type_.extent);
    const std::size_t most =
        hall_.size() == 2 || count * extent <= Hall::tile_bytes ? count : Hall::tile_bytes / extent;
    for (std::size_t done = 0; done < count; done += most) {
      offset_ = (first + done) * extent;
      count_ = std::min(most, count - done);
      if (hall_.size() == 2) {
        combine(term(0), term(1), out);
      } else {
        fold(0, players_.count(), out + done * extent, hall_.tiles());
      }
    }
  }

 private:
  const std::byte* term(int rank) const { return (rank == hall_.rank() ? own_.base() : stage_[rank]) + offset_; }

  WEFT_INLINE const std::byte* combine(const std::byte* left, const std::byte* right, std::byte* out) const {
    reducer_.combine({left, count_, type_}, {right, count_, type_}, {out, count_, type_});
    return out;
  }

  // Returns where the result for some neighbouring places is: at `out`, unless it is one rank's own term.
  const std::byte* fold(int first, int places, std::byte* out, std::byte* tiles) const {
    if (places == 1) {
      const int rank = players_.rank_at(first);
      return players_.is_pair(first) ? combine(term(rank - 1), term(rank), out) : term(rank);
    }
    const int half = places / 2;
    const std::byte* left = fold(first, half, tiles, tiles + Hall::tile_bytes);
    const std::byte* right = fold(first + half, half, tiles + Hall::tile_bytes, tiles + 2 * Hall::tile_bytes);
    return combine(left, right, out);
  }

  Hall& hall_;
  const Reducer& reducer_;
  Players players_;
  Hall::Stage stage_;
  const Buffer& own_;
  Datatype& type_;
  std::size_t offset_ = 0;
  std::size_t count_ = 0;
};

// Every rank that wants the result works all of it out.
WEFT_INLINE void reduce_in_one_step(Hall& hall, const Reducer& reducer, const Buffer& input, std::byte* output,
                                    bool wants_result) {
  const Hall::Stage stage = hall.stage_for_all(input.count() * input.type()->extent);
  write_items(input, stage[hall.rank()]);
  hall.arrive();
  if (!wants_result) return;
  hall.await_all();
  Fold(hall, reducer, stage, input).into(output, 0, input.count());
}

// Each rank works out one slice of a chunk for all. The terms of a chunk share a stage with the result of the one
// before.
void reduce_in_slices(Hall& hall, const Reduction& reduction, std::size_t chunk, bool wants_result) {
  const std::size_t count = reduction.input.count();
  const auto extent = static_cast<std::size_t>(reduction.input.type()->extent);
  const auto chunk_at = [&](const Buffer& vector, std::size_t first) {
    return vector.items(static_cast<std::ptrdiff_t>(first), std::min(chunk, count - first));
  };
  const int rank = hall.rank();
  Hall::Stage previous;
  for (std::size_t first = 0; first < count + chunk; first += chunk) {
    const Hall::Stage stage = hall.stage_for_all(chunk * extent);
    std::byte* result = stage[hall.size()];
    if (first > 0) {
      const Buffer terms = chunk_at(reduction.input, first - chunk);
      const Pieces slices(terms, hall.size());
      const std::size_t start = slices.start(rank);
      Fold(hall, reduction.reducer, previous, terms).into(result + start * extent, start, slices[rank].count());
    }
    if (first < count) {
      const Pieces slices(chunk_at(reduction.input, first), hall.size());
      write_items(slices.range(0, rank), stage[rank]);
      write_items(slices.range(rank + 1, hall.size() - rank - 1), stage[rank] + slices.start(rank + 1) * extent);
    }
    hall.arrive();
    if (first < count || wants_result) hall.await_all();
    if (first > 0 && wants_result) read_items(chunk_at(reduction.output, first - chunk), result);
    previous = stage;
  }
}

}  // namespace

void record_meeting(const Round& round) {
  round.comm().process.recorder->on_meeting(round.comm().context.collective(), round.tag());
}

void bcast_on_node(const Round& round, const Buffer& data, int root) {
  Hall& hall = enter(round, Collective::bcast, data.bytes());
  // The root's size sets the steps, so a buffer of another size fares as it would with a message.
  std::size_t total = data.bytes();
  for (std::size_t offset = 0; offset < total; offset += hall.part_bytes()) {
    const auto piece = [&] { return std::min(hall.part_bytes(), total - offset); };
    if (hall.rank() == root) write(data, offset, piece(), hall.stage_to_write(piece()));
    hall.arrive();
    if (hall.rank() == root) continue;
    total = hall.follow(root);
    read(data, offset, piece(), hall.stage_to_read(piece(), root));
  }
  if (total > data.bytes()) {
    fail(MPI_ERR_TRUNCATE, "the root sent ", total, " bytes, but the receive buffer has room for ", data.bytes());
  }
}

void allgather_on_node(const Round& round, const Buffer& own, const Blocks& all) {
  std::size_t longest = all[0].bytes();
  for (int rank = 1; !all.is_regular() && rank < round.size(); ++rank) longest = std::max(longest, all[rank].bytes());
  Hall& hall = enter(round, Collective::allgather, longest);
  for (std::size_t offset = 0; offset < longest; offset += hall.part_bytes()) {
    const std::size_t bytes = std::min(hall.part_bytes(), longest - offset);
    const Hall::Stage stage = hall.stage_for_all(bytes);
    write(own, offset, bytes, stage[hall.rank()]);
    hall.arrive();
    hall.await_all();
    for (int rank = 0; rank < hall.size(); ++rank) {
      if (rank != hall.rank()) read(all[rank], offset, bytes, stage[rank]);
    }
  }
}

void alltoall_on_node(const Round& round, const Blocks& out, const Blocks& in) {
  const std::size_t block = in[0].bytes();
  Hall& hall = enter(round, Collective::alltoall, block);
  const std::size_t most = hall.part_bytes() / (hall.size() - 1);
  // A rank's part of the stage has no slot for that rank.
  const auto slot = [](int from, int to) { return to < from ? to : to - 1; };
  for (std::size_t offset = 0; offset < block; offset += most) {
    const std::size_t bytes = std::min(most, block - offset);
    const Hall::Stage stage = hall.stage_for_all(bytes * (hall.size() - 1));
    for (int to = 0; to < hall.size(); ++to) {
      if (to != hall.rank()) write(out[to], offset, bytes, stage[hall.rank()] + slot(hall.rank(), to) * bytes);
    }
    hall.arrive();
    hall.await_all();
    for (int from = 0; from < hall.size(); ++from) {
      if (from != hall.rank()) read(in[from], offset, bytes, stage[from] + slot(from, hall.rank()) * bytes);
    }
  }
}

bool fits_hall(const Reduction& reduction) {
  // With a program's own operation, the ranks' datatypes may differ in layout.
  const Datatype& type = *reduction.input.type();
  return !reduction.reducer.is_user_defined() && type.true_lb == 0 && type.true_extent <= type.extent &&
         type.extent <= std::ptrdiff_t{cache_line};
}

void reduce_on_node(const Round& round, const Reduction& reduction, int root) {
  const Buffer& input = reduction.input;
  if (input.gpu() != nullptr || reduction.output.gpu() != nullptr) [[unlikely]] {
    const Scratch copied = Scratch::host_copy(round.pool(), input);
    reduce_on_node(round, {copied.buffer(), copied.buffer(), reduction.reducer}, root);
    return copy(copied.buffer(), reduction.output);
  }
  Hall& hall = enter(round, root == everybody ? Collective::allreduce : Collective::reduce, input.bytes());
  const bool wants_result = root == everybody || root == hall.rank();
  const auto extent = static_cast<std::size_t>(input.type()->extent);
  const std::size_t bytes = input.count() * extent;
  const std::size_t chunk = bytes <= hall.part_bytes() ? input.count() : hall.part_bytes() / extent;
  if ((hall.size() - 2) * bytes > worth_sharing_out && bytes > cache_line) {
    return reduce_in_slices(hall, reduction, chunk, wants_result);
  }
  for (std::size_t first = 0; first < input.count(); first += chunk) {
    const Buffer terms = input.items(static_cast<std::ptrdiff_t>(first), std::min(chunk, input.count() - first));
    reduce_in_one_step(hall, reduction.reducer, terms,
                       displaced(reduction.output.base(), static_cast<std::ptrdiff_t>(first * extent)), wants_result);
  }
}

}  // namespace weft
