#include "mpi/check/window_log.hpp"

#include <functional>
#include <utility>

#include "mpi/check/agreement.hpp"
#include "mpi/p2p/send_receive.hpp"
#include "mpi/rma/epochs.hpp"

namespace weft::check {
namespace {

// On the window's communicator, after those that rma/epochs.cpp uses.
constexpr int fence_log_tag = 2;
constexpr int complete_log_tag = 3;

// For each target. The buffers of later accesses are not watched.
constexpr std::size_t most_claims = 4096;
// Each local flush searches the puts that are still open.
constexpr std::size_t most_kept_puts = 256;

std::string words_for(int assertions) {
  const bool precedes = (assertions & MPI_MODE_NOPRECEDE) != 0;
  const bool succeeds = (assertions & MPI_MODE_NOSUCCEED) != 0;
  if (precedes == succeeds) {
    return precedes ? "MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED" : "neither MPI_MODE_NOPRECEDE nor MPI_MODE_NOSUCCEED";
  }
  return precedes ? "MPI_MODE_NOPRECEDE" : "MPI_MODE_NOSUCCEED";
}

// An origin that is shorter than its target changes only the front of it.
bool writes_part_of_target(const WindowLog::Access& access) {
  return access.source.bytes() < access.remote.bytes() &&
         (access.effect == Effect::put || access.effect == Effect::update);
}

std::uint64_t detail_of(const WindowLog::Access& access) {
  if (access.effect == Effect::put) return std::hash<std::string>()(digest_of(access.source, access.source.bytes()));
  const Datatype* const element = access.remote.type->element_type();
  return element != nullptr ? signature_of(element, element->size).hash : 0;
}

}  // namespace

void WindowLog::prepare(Inspection& inspection, const Access& access) {
  const Buffer target(nullptr, access.remote.count, *access.remote.type);
  const auto require_fit = [&](const Buffer& from, const Buffer& to) {
    // The operation itself refuses what is too long.
    if (from.bytes() > to.bytes() || can_take(to, signature_of(from))) return;
    checker_.reporter.stop(
        "the two ends of a one-sided access differ in type",
        {checker_.reporter.side(inspection.call, text("moves ", describe(from), " into ", describe(to)))},
        "Use the same datatype for origin and target: MPI does not convert between types.");
  };
  require_fit(access.source, target);
  if (access.result.bytes() > 0) require_fit(target, access.result);
  inspection.reads(access.source);
  // Otherwise claim() has the last word, when the result is there.
  if (inspection.form == Form::nonblocking) inspection.writes(access.result);
}

void WindowLog::record(const Inspection& inspection, const Access& access) {
  const Remote& remote = access.remote;
  const bool has_request = inspection.form == Form::nonblocking;
  const bool fetches = access.result.bytes() > 0;
  Pending& pending = targets_[remote.rank];
  pending.latest = inspection.call;
  if (has_request && fetches) {
    // It is over at a time that the log does not learn, and the updates before it with it.
    if (access.effect != Effect::get) pending.log.keep_only_puts();
  } else if (!writes_part_of_target(access)) {
    const std::uint64_t offset = static_cast<std::uint64_t>(remote.displacement) * window_.target(remote.rank).unit;
    const KeptBuffer offsets(Buffer(reinterpret_cast<void*>(offset), remote.count, *remote.type));
    pending.log.add(checker_.reporter.side(inspection.call), access.effect, detail_of(access),
                    Footprint({&offsets, 1}));
  }
  if (has_request) return keep_request(pending, inspection.made_request);
  claim(pending, inspection.call, Use::read, access.source);
  if (!fetches) return;
  // Only a result that has arrived can be seen to change.
  rma::complete_locally(window_);
  claim(targets_[remote.rank], inspection.call, Use::write, access.result);
}

void WindowLog::claim(Pending& pending, Call call, Use use, const Buffer& buffer) {
  if (buffer.bytes() == 0 || pending.claims.size() >= most_claims) return;
  Claim& claim = pending.claims.emplace_back(checker_.claims, call, use, std::vector<KeptBuffer>{buffer});
  if (use == Use::write) claim.require_no_byte_twice();
  if (const Claim* const rival = claim.rival()) {
    if (!rival->may_be_repeated || use == Use::read || rival->has_changed()) claim.report_overlap(*rival);
    return pending.claims.pop_back();
  }
  claim.may_be_repeated = use == Use::write;
  claim.enter();
  claim.freeze();
}

void WindowLog::keep_request(Pending& pending, MPI_Request request) const {
  std::vector<MPI_Request>& requests = pending.requests;
  if (requests.size() == requests.capacity()) {
    std::erase_if(requests, [&](MPI_Request known) { return !checker_.requests.contains(known); });
    requests.reserve(2 * requests.size());
  }
  requests.push_back(request);
}

// The buffers of an access with a request are free from here on too, though the request must still be completed.
void WindowLog::release(Pending& pending, Call call) {
  for (MPI_Request request : std::exchange(pending.requests, {})) {
    const auto found = checker_.requests.find(request);
    if (found != checker_.requests.end() && found->second.flight) found->second.flight->release_buffers(call);
  }
  for (const Claim& claim : pending.claims) claim.require_unchanged(call);
  pending.claims.clear();
}

void WindowLog::send_log(int target, int tag, const AccessLog& log) {
  while (!parcels_.empty() && !parcels_.front().request->is_pending()) parcels_.pop_front();
  Parcel& parcel = parcels_.emplace_back(Parcel{log.note(), nullptr});
  Comm& comm = *window_.comm;
  parcel.request.reset(start_send({parcel.note.data(), parcel.note.size()}, peer_of(comm, target),
                                  envelope_from(comm, tag), comm, SendMode::standard));
}

bool WindowLog::try_receive_log(int origin, int tag, AccessLog& all) {
  const Arrival* const arrival = window_.process.messenger().probe(pattern_for(*window_.comm, origin, tag));
  if (arrival == nullptr) return false;
  std::string note(arrival->offer.bytes, '\0');
  receive_and_wait({note.data(), note.size()}, arrival->envelope.source, tag, *window_.comm, MPI_STATUS_IGNORE);
  all.add(note);
  return true;
}

void WindowLog::judge(AccessLog& all) {
  Reporter& reporter = checker_.reporter;
  if (promise_) all.require_no_write(reporter, reporter.side(*promise_, "has MPI_MODE_NOPUT"));
  all.require_no_conflict(reporter, window_.rank);
}

void WindowLog::note_promise(Call call, int assertions) {
  promise_ = (assertions & MPI_MODE_NOPUT) != 0 ? std::optional(call) : std::nullopt;
}

void WindowLog::fence(Call call, int assertions) {
  Reporter& reporter = checker_.reporter;
  if (const std::optional<Call> access = open_access(); access && (assertions & MPI_MODE_NOPRECEDE) != 0) {
    reporter.stop("a fence says that no access precedes it, but one does",
                  {reporter.side(*access), reporter.side(call, "has MPI_MODE_NOPRECEDE")},
                  "Give MPI_MODE_NOPRECEDE only to a fence that completes no access.");
  }
  std::map<int, Pending> targets = std::exchange(targets_, {});
  for (auto& [rank, pending] : targets) release(pending, call);
  if (!is_within_job(*window_.comm)) return;
  agree(*window_.comm, {.side = reporter.side(call), .operation = words_for(assertions)});
  for (const auto& [rank, pending] : targets) send_log(rank, fence_log_tag, pending.log);
  AccessLog all;
  std::uint64_t balance = targets.size();
  settle(*window_.comm, [&] {
    while (try_receive_log(MPI_ANY_SOURCE, fence_log_tag, all)) --balance;
    return balance;
  });
  judge(all);
  note_promise(call, assertions);
}

void WindowLog::post(Call call, const Group& origins, int assertions) {
  origins_.clear();
  if (!is_within_job(*window_.comm)) return;
  for (int member = 0; member < origins.size(); ++member) {
    origins_.push_back(window_.comm->group->rank_of(origins[member]).value_or(MPI_PROC_NULL));
  }
  note_promise(call, assertions);
}

void WindowLog::complete(Call call) {
  std::map<int, Pending> targets = std::exchange(targets_, {});
  for (auto& [rank, pending] : targets) release(pending, call);
  if (!is_within_job(*window_.comm)) return;
  for (const rma::Target* target : window_.opened) send_log(target->rank, complete_log_tag, targets[target->rank].log);
}

// Each origin sent its log ahead of the word that it had completed.
void WindowLog::hear_origins() {
  AccessLog all;
  for (const int origin : std::exchange(origins_, {})) try_receive_log(origin, complete_log_tag, all);
  judge(all);
  promise_.reset();
}

void WindowLog::flush(Call call, std::optional<int> rank, bool is_local) {
  auto entry = rank ? targets_.lower_bound(*rank) : targets_.begin();
  while (entry != targets_.end() && entry->first == rank.value_or(entry->first)) {
    Pending& pending = entry->second;
    release(pending, call);
    pending.log.require_no_conflict(checker_.reporter, entry->first);
    pending.log.keep_only_puts();
    entry = is_local && pending.log.size() <= most_kept_puts ? std::next(entry) : targets_.erase(entry);
  }
}

void WindowLog::close(Call call) {
  agree(*window_.comm, {checker_.reporter.side(call)});
  for (const Parcel& parcel : parcels_) window_.process.progress().wait(*parcel.request);
}

}  // namespace weft::check
