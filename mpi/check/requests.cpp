#include "mpi/check/requests.hpp"

namespace weft::check {

Flight::Flight(Claims& claims, Call call, const Plan& plan) : is_message_(plan.is_message) {
  if (!plan.reads.empty()) reading_.emplace(claims, call, Use::read, plan.reads).require_no_rival();
  if (plan.writes.empty()) return;
  Claim& writing = writing_.emplace(claims, call, Use::write, plan.writes);
  writing.require_no_rival();
  if (!plan.may_write_twice) writing.require_no_byte_twice();
  if (writing.footprint().overlaps_itself()) claims.reporter.suspect(Finding::overlapping_blocks, writing.side());
  if (reading_ && reading_->footprint().overlaps(writing.footprint())) writing.report_overlap(*reading_);
}

void Flight::hold_buffers() {
  if (writing_) writing_->enter();
  if (!reading_) return;
  reading_->enter();
  reading_->freeze();
}

void Flight::follow(Request& request) {
  if (!writing_) return;
  request.observer = this;
  if (!request.is_pending()) on_finished(request);
}

void Flight::on_finished(Request& request) {
  request.observer = nullptr;
  if (!writing_ || request.error || request.outcome.was_cancelled) return;
  writing_->on_written();
  is_message_ ? writing_->freeze(request.outcome.bytes) : writing_->freeze();
}

void Flight::on_returned() {
  if (writing_) writing_->on_written();
}

void Flight::release_buffers(Call completer) {
  for (std::optional<Claim>* claim : {&reading_, &writing_}) {
    if (*claim) (*claim)->require_unchanged(completer);
    claim->reset();
  }
}

}  // namespace weft::check
