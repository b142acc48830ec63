// Follows each of the program's requests from the call that makes it to the one that completes it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "mpi/check/claims.hpp"
#include "mpi/check/messages.hpp"

namespace weft::check {

// What an operation does, each time that it is started.
struct Plan {
  std::vector<KeptBuffer> reads;
  std::vector<KeptBuffer> writes;
  std::optional<Intent> intent;
  bool is_message = false;  // if so, its status says how much it wrote
  bool may_write_twice = false;
};

// One run of a plan. Making it reports the overlaps of its buffers, with each other and with those in flight.
class Flight final : private Observer {
 public:
  Flight(Claims& claims, Call call, const Plan& plan);

  // For an operation that outlasts its call: before it starts, and after.
  void hold_buffers();
  void follow(Request& request);

  // For one that does not.
  void on_returned();

  // Reports a buffer that has changed, and gives them all back to the program.
  void release_buffers(Call completer);

 private:
  void on_finished(Request& request) override;

  std::optional<Claim> reading_;
  std::optional<Claim> writing_;
  const bool is_message_;
};

struct Tracked {
  Call maker;
  Plan plan;
  std::unique_ptr<Flight> flight;  // from its start until the program knows that it is over
  Call starter = maker;
};

using Requests = std::unordered_map<MPI_Request, Tracked>;

}  // namespace weft::check
