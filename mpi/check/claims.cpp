#include "mpi/check/claims.hpp"

#include <algorithm>
#include <bit>

#include "mpi/check/signature.hpp"

namespace weft::check {
namespace {

// The columns of a matrix all lie within each other's bounds, and comparing each with each would take too long.
constexpr int most_comparisons = 64;

[[noreturn]] void report_use_in_flight(const Reporter& reporter, const Side& earlier, const Side& later) {
  reporter.stop("a buffer overlaps one that is still in use", {earlier, later},
                "Complete the first operation before the second starts, or give each its own buffer.");
}

}  // namespace

ClaimIndex::Entries::iterator ClaimIndex::add(Claim& claim) {
  const Run bounds = claim.footprint().bounds();
  return entries_.emplace(std::pair(static_cast<int>(std::bit_width(bounds.end - bounds.start)), bounds.start), &claim);
}

Claim* ClaimIndex::overlapping(const Footprint& footprint) const {
  if (footprint.runs().empty()) return nullptr;
  const Run bounds = footprint.bounds();
  for (auto first = entries_.begin(); first != entries_.end();) {
    const int size_class = first->first.first;
    const std::uint64_t longest = ~std::uint64_t{0} >> (64 - size_class);
    const auto lowest = entries_.lower_bound({size_class, bounds.start - std::min(bounds.start, longest)});
    auto entry = entries_.lower_bound({size_class, bounds.end});
    for (int compared = 0; entry != lowest && compared < most_comparisons; ++compared) {
      if ((--entry)->second->footprint().overlaps(footprint)) return entry->second;
    }
    first = entries_.lower_bound({size_class + 1, 0});
  }
  return nullptr;
}

Claim::Claim(Claims& claims, Call call, Use use, std::vector<KeptBuffer> buffers)
    : claims_(claims), call_(call), use_(use), buffers_(std::move(buffers)), footprint_(buffers_) {
  if (claims.poison_search != nullptr && buffers_.front().gpu() == nullptr) {
    require_owned(claims, call, footprint_, side().deed);
  }
}

void Claim::require_no_byte_twice() const {
  if (!footprint_.overlaps_itself()) return;
  claims_.reporter.stop(
      "a call would store into the same memory twice", {side()},
      "Give each received element a place of its own: see to the displacements, strides and extents.");
}

Side Claim::side() const {
  const std::string data = buffers_.size() == 1 ? describe(buffers_.front()) : counted(buffers_.size(), "block");
  return claims_.reporter.side(call_, text(use_ == Use::read ? "reads " : "writes ", data));
}

Claim* Claim::rival() const {
  Claim* const writer = claims_.writing.overlapping(footprint_);
  return writer != nullptr || use_ == Use::read ? writer : claims_.reading.overlapping(footprint_);
}

void Claim::report_overlap(const Claim& earlier) const {
  if (earlier.call_.site != call_.site || earlier.use_ == use_) {
    report_use_in_flight(claims_.reporter, earlier.side(), side());
  }
  claims_.reporter.stop("the two buffers of a call overlap", {earlier.side(), side()},
                        "Use separate buffers, or the call's form that works in place.");
}

void Claim::require_no_rival() {
  Claim* const earlier = rival();
  if (earlier == nullptr) return;
  if (use_ == Use::read || earlier->footprint_ != footprint_ || buffers_.front().gpu() != nullptr) {
    report_overlap(*earlier);
  }
  if (!earlier->sharing_) {
    earlier->sharing_ = std::make_shared<Sharing>();
    if (earlier->frozen_bytes_) *earlier->sharing_ = {earlier->side(), digest()};
  }
  sharing_ = earlier->sharing_;
}

void Claim::on_written() {
  if (!sharing_) return;
  const Side writer = side();
  const std::optional<Side>& first = sharing_->first;
  if (!first) {
    *sharing_ = {writer, digest()};
  } else if (digest() != sharing_->digest) {
    // A loop that posts many receives into one buffer is how programs drain messages that they have no use for.
    if (first->place != writer.place) report_use_in_flight(claims_.reporter, *first, writer);
    claims_.reporter.suspect(Finding::shared_room, writer);
  }
}

void Claim::enter() {
  if (!footprint_.runs().empty()) entry_ = claims_.of(use_).add(*this);
}

void Claim::leave() {
  if (entry_) claims_.of(use_).remove(*entry_);
  entry_.reset();
}

void Claim::freeze(std::size_t bytes) {
  // A write ends in the middle of progress, which is no time to start copies from a GPU.
  if (use_ == Use::write && buffers_.front().gpu() != nullptr) return;
  frozen_bytes_ = bytes;
  digest_ = digest(bytes);
}

std::string Claim::digest(std::size_t bytes) const {
  std::string all;
  for (const Buffer& buffer : buffers_) all += digest_of(buffer, std::min(buffer.bytes(), bytes));
  return all;
}

void Claim::require_unchanged(Call completer) const {
  if (use_ == Use::write && sharing_) return;
  if (has_changed()) report_change(claims_.reporter, side(), claims_.reporter.side(completer, "finds it changed"));
}

void report_change(const Reporter& reporter, const Side& user, const Side& finder) {
  reporter.stop("a buffer was changed while its operation was in flight", {user, finder},
                "Leave the buffer alone until the operation has been completed, or give the operation a copy.");
}

void require_owned(const Claims& claims, Call call, const Footprint& footprint, const std::string& deed) {
  if (claims.poison_search == nullptr) return;
  Reporter& reporter = claims.reporter;
  for (const Run& run : footprint.runs()) {
    if (claims.poison_search(reinterpret_cast<void*>(run.start), run.end - run.start) == nullptr) continue;
    reporter.stop("a buffer reaches past its variable or allocation, or into one that is gone",
                  {reporter.side(call, deed)}, "Make the count and the datatype fit the memory, and keep it alive.");
  }
}

}  // namespace weft::check
