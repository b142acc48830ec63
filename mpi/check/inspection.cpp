#include "mpi/check/inspection.hpp"

#include <utility>

namespace weft::check {

Inspection::Inspection(Process& its_process, Form its_form)
    : process(its_process), checker(*its_process.checker), call(its_process.lock.call), form(its_form) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only verifying can throw
Inspection::~Inspection() {
  checker.messages.forget(this);
  drop_ended(false);
}

void Inspection::reads(const Buffer& data) {
  if (data.bytes() > 0) plan.reads.emplace_back(data);
}

void Inspection::writes(const Buffer& room) {
  if (room.bytes() > 0) plan.writes.emplace_back(room);
}

void Inspection::starts(std::span<const MPI_Request> handles) {
  may_end(handles);  // those that fail to start
  for (MPI_Request handle : handles) {
    const auto found = checker.requests.find(handle);
    if (found == checker.requests.end() || process.requests.find(handle)->state != Request::State::inactive) continue;
    Tracked& tracked = found->second;
    tracked.flight.reset();
    tracked.flight = std::make_unique<Flight>(checker.claims, tracked.maker, tracked.plan);
    tracked.flight->hold_buffers();
    tracked.starter = call;
    if (tracked.plan.intent) checker.messages.expect(this, *tracked.plan.intent);
    starting_.push_back(handle);
  }
}

void Inspection::may_end(std::span<const MPI_Request> handles) { ending_.assign(handles.begin(), handles.end()); }

void Inspection::begin() {
  if (form == Form::persistent) return;
  if (plan.intent) checker.messages.expect(this, *plan.intent);
  if (form == Form::blocking && plan.reads.empty() && plan.writes.empty()) return;
  flight_ = std::make_unique<Flight>(checker.claims, call, plan);
  if (form == Form::nonblocking) flight_->hold_buffers();
}

Request* Inspection::distinct(Request* request) {
  return request == &process.finished_send ? new (process.pool) FinishedRequest : request;
}

void Inspection::made(MPI_Request handle) {
  made_request = handle;
  if (flight_) flight_->follow(*process.requests.find(handle));
  checker.requests.emplace(handle,
                           Tracked{call, form == Form::persistent ? std::move(plan) : Plan(), std::move(flight_)});
}

void Inspection::note_handle(std::uintptr_t handle, std::function<bool()> is_alive) {
  constexpr std::uintptr_t without_generation = 0xff000000ffffffff;
  if (handle >= predefined_handles) checker.handles[handle & without_generation] = {call, std::move(is_alive)};
}

void Inspection::end() {
  for (MPI_Request handle : starting_) {
    if (Flight* flight = checker.requests.at(handle).flight.get()) flight->follow(*process.requests.find(handle));
  }
  if (flight_) flight_->on_returned();
  drop_ended(true);
  if (afterwards) afterwards();
}

void Inspection::drop_ended(bool verifies) {
  for (MPI_Request handle : std::exchange(ending_, {})) {
    const Request* const request = process.requests.find(handle);
    if (request != nullptr && request->state != Request::State::inactive) continue;
    const auto found = checker.requests.find(handle);
    if (found == checker.requests.end()) continue;
    const std::unique_ptr<Flight> flight = std::move(found->second.flight);
    if (flight && verifies) flight->release_buffers(call);
    if (request == nullptr) checker.requests.erase(found);
  }
}

}  // namespace weft::check
