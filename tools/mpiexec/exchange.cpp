#include "tools/mpiexec/exchange.hpp"

#include <span>
#include <stdexcept>

#include "platform/crypto.hpp"
#include "platform/text.hpp"

namespace weft::launch {

using control::Kind;

void Exchange::serve(int rank, const control::Message& request) {
  switch (request.kind) {
    case Kind::put: ranks_[rank].values[request.key] = request.value; return answer_askers(rank);
    case Kind::get:
      if (request.number < 0 || request.number >= std::ssize(ranks_)) {
        return send_(rank, {.kind = Kind::refusal, .value = text("the job has no rank ", request.number)});
      }
      ranks_[request.number].askers.emplace(request.key, rank);
      return answer_askers(request.number);
    case Kind::fence: in_fence_.push_back(rank); return answer_fence();
    case Kind::secret:
      if (secret_.empty()) {
        secret_.resize(sizeof(Secret));
        random_bytes(std::as_writable_bytes(std::span(secret_)));
      }
      return send_(rank, {.kind = Kind::answer, .value = secret_});
    default: throw std::runtime_error("a control message is not a request");
  }
}

void Exchange::retire(int rank) {
  ranks_[rank].retired = true;
  if (!first_retired_) first_retired_ = rank;
  answer_askers(rank);
  answer_fence();
}

void Exchange::answer_askers(int owner) {
  Rank& state = ranks_[owner];
  std::erase_if(state.askers, [&](const auto& question) {
    const auto& [key, asker] = question;
    const auto found = state.values.find(key);
    if (found != state.values.end()) {
      send_(asker, {.kind = Kind::answer, .value = found->second});
    } else if (state.retired) {
      send_(asker, {.kind = Kind::refusal, .value = text("rank ", owner, " finalized and never put '", key, "'")});
    }
    return found != state.values.end() || state.retired;
  });
}

void Exchange::answer_fence() {
  if (!first_retired_ && in_fence_.size() < ranks_.size()) return;
  control::Message reply{.kind = Kind::answer};
  if (first_retired_)
    reply = {.kind = Kind::refusal, .value = text("rank ", *first_retired_, " has already finalized")};
  for (const int rank : in_fence_) send_(rank, reply);
  in_fence_.clear();
}

}  // namespace weft::launch
