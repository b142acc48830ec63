#include "mpi/gpu/cuda_lane.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "bootstrap/settings.hpp"
#include "mpi/gpu/program.hpp"
#include "mpi/rma/one_sided.hpp"

namespace weft::gpu {
namespace {

using cuda::block_bytes;
using cuda::Queue;

// These two stay on one node, so they need no fixed byte order.
struct Lent {
  cuda::Export allocation;
  Word base;
  Loop loop;
};
static_assert(sizeof(Lent) == sizeof(Loan));

struct FilledBlock {
  rma::Locator blocks;
  std::uint64_t index;
};

}  // namespace

CudaLane::CudaLane(CudaGpu& gpu, Peer& peer)
    : gpu_(gpu),
      context_(gpu.context),
      peer_(peer),
      uses_ipc_(peer.near != nullptr && value_of(Setting::cuda_ipc) == "on") {
  for (Ring* ring : {&out_ring_, &in_ring_}) std::ranges::generate(ring->copied, [&] { return context_.make_event(); });
}

bool CudaLane::lend(const Buffer& buffer, Loan& loan) {
  if (!uses_ipc_ && !is_self()) return false;
  const Side side = side_of(context_, buffer, 0, buffer.bytes());
  const std::optional<cuda::Allocation> allocation = context_.driver.allocation_at(buffer.start());
  if (side.program != nullptr || !allocation) return false;
  for (const Word at : {Word{0}, std::min(side.loop.block, buffer.bytes()) - 1, buffer.bytes() - 1,
                        (buffer.bytes() - 1) / side.loop.block * side.loop.block}) {
    if (!allocation->holds(side.address(at), 1)) return false;
  }
  // A rank reads its own memory where it is, if the receive turns out to be on the same GPU.
  const std::optional<cuda::Export> exported =
      is_self() ? cuda::Export{.handle = {}, .id = reinterpret_cast<std::uintptr_t>(&gpu_), .start = 0, .bytes = 0}
                : cuda::export_of(context_, *allocation);
  if (!exported) return false;
  // The receiver's streams do not wait for this process's.
  context_.await_default_stream();
  loan = std::bit_cast<Loan>(Lent{*exported, side.base - exported->start, side.loop});
  return true;
}

bool CudaLane::try_fetch(const std::byte* loan, const Buffer& to, std::size_t bytes) {
  Lent lent;
  std::memcpy(&lent, loan, sizeof lent);
  const std::byte* const opened =
      uses_ipc_ ? gpu_.imports.open(number_of(peer_.link.peer()), lent.allocation) : nullptr;
  if (is_self() ? lent.allocation.id != reinterpret_cast<std::uintptr_t>(&gpu_) : opened == nullptr) return false;
  const Side from{.base = cuda::address_of(opened) + lent.base, .loop = lent.loop};
  gpu_.start_move(Queue::in, from, side_of(context_, to, 0, bytes), bytes);
  context_.finish(Queue::in);
  return true;
}

void CudaLane::give_back(Ring& ring) {
  for (std::byte*& block : ring.blocks) {
    if (block != nullptr) context_.give_back(std::exchange(block, nullptr));
  }
}

void CudaLane::begin(const Send& send) {
  if (send.wants_blocks && shared_blocks_ == nullptr) {
    shared_blocks_ = one_sided(gpu_.process).heap.allocate(depth * block_bytes, 4096, rma::Sharing::node);
    if (shared_blocks_ != nullptr) context_.pin(shared_blocks_, depth * block_bytes);
  }
  out_ = {.step = context_.step_for(send.wanted), .is_shared = send.wants_blocks && shared_blocks_ != nullptr};
}

void CudaLane::start_downloads(const Send& send) {
  const std::size_t blocks_sent = send.supplied / out_.step;
  // The peer may still be reading the last blocks that it was given, also those of earlier messages.
  const std::size_t unread = out_.is_shared ? peer_.unreturned_blocks : 0;
  while (out_.blocks_started * out_.step < send.wanted && out_.blocks_started - blocks_sent + unread < depth) {
    const std::size_t slot = (next_shared_ + out_.blocks_started) % depth;
    const std::size_t offset = out_.blocks_started++ * out_.step;
    if (!out_.is_shared && out_ring_.blocks[slot] == nullptr) out_ring_.blocks[slot] = context_.take_pinned();
    gpu_.start_download(send.buffer, offset,
                        out_.is_shared ? shared_blocks_ + slot * block_bytes : out_ring_.blocks[slot],
                        std::min(out_.step, send.wanted - offset));
    context_.record(Queue::out, out_ring_.copied[slot]);
  }
}

bool CudaLane::try_send_next(Send& send) {
  const std::size_t block = send.supplied / out_.step;
  if (block == out_.blocks_started) return false;
  const std::size_t slot = (next_shared_ + block) % depth;
  if (block == out_.blocks_awaited) context_.await(out_ring_.copied[slot]);
  out_.blocks_awaited = block + 1;
  std::size_t bytes = std::min((block + 1) * out_.step, send.wanted) - send.supplied;
  if (out_.is_shared) {
    const FilledBlock filled{one_sided(gpu_.process).heap.locate(shared_blocks_, depth * block_bytes), slot};
    const Header header = control_header(PacketKind::block, send.receive_id, bytes, sizeof filled);
    if (!try_send_packet(peer_.link, header, &filled)) return false;
    ++peer_.unreturned_blocks;
  } else {
    bytes = std::min(bytes, gpu_.process.device->traits().max_packet);
    const Region body{out_ring_.blocks[slot] + send.supplied % out_.step, bytes};
    const Result result = peer_.link.send(control_header(PacketKind::data, send.receive_id, 0, bytes), body, send);
    if (result == Result::retry) return false;
    if (result == Result::pending) ++send.borrowed;
  }
  send.supplied += bytes;
  return true;
}

bool CudaLane::try_supply(Send& send) {
  if (out_.step == 0) begin(send);
  // A block cannot be filled again while the device is sending out of it.
  while (send.borrowed == 0 && send.supplied < send.wanted) {
    start_downloads(send);
    if (!try_send_next(send)) return false;
  }
  if (send.borrowed > 0) return false;
  if (out_.is_shared) next_shared_ += out_.blocks_started;
  give_back(out_ring_);
  out_ = {};
  return true;
}

void CudaLane::take_packet(const Receive& receive, const std::byte* body, std::size_t bytes) {
  if (receive.arrived == 0) in_ = {.step = context_.step_for(receive.expected)};
  for (std::size_t arrived = receive.arrived; bytes > 0;) {
    const std::size_t slot = in_.block % depth;
    std::byte*& block = in_ring_.blocks[slot];
    if (block == nullptr) block = context_.take_pinned();
    if (in_.filled == 0 && in_.block >= depth) context_.await(in_ring_.copied[slot]);
    const std::size_t taken = std::min(bytes, in_.step - in_.filled);
    std::memcpy(block + in_.filled, body, taken);
    body += taken;
    bytes -= taken;
    arrived += taken;
    in_.filled += taken;
    if (in_.filled < in_.step && arrived < receive.expected) return;
    gpu_.start_upload(block, receive.buffer, in_.block++ * in_.step, std::exchange(in_.filled, 0));
    context_.record(Queue::in, in_ring_.copied[slot]);
    if (arrived < receive.expected) continue;
    context_.finish(Queue::in);
    give_back(in_ring_);
  }
}

void CudaLane::take_block(const Receive& receive, const Header& header, const std::byte* body) {
  const auto filled = read_body<FilledBlock>(header, body);
  require_of_packet(peer_.near != nullptr && filled.index < depth && header.context <= block_bytes);
  rma::Heap::View& view = peers_blocks_[filled.blocks.slab_offset + filled.blocks.start];
  if (view.start == nullptr) view = one_sided(gpu_.process).heap.map(filled.blocks);
  context_.pin(view.start, depth * block_bytes);
  gpu_.start_upload(view.start + filled.index * block_bytes, receive.buffer, receive.arrived, header.context);
  context_.finish(Queue::in);
}

}  // namespace weft::gpu
