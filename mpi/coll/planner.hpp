// Picks the algorithm for each collective call on one communicator, and opens its hall once that will pay.
#pragma once

#include <array>
#include <memory>

#include "mpi/coll/cost_model.hpp"
#include "mpi/coll/hall.hpp"
#include "mpi/coll/round.hpp"

namespace weft {

class Planner : public Object {
 public:
  explicit Planner(Comm& comm);

  WEFT_INLINE Algorithm choose(const Round& round, Collective collective, const Load& load) {
    if (round.team() != Team::all) return choose_for_part(round.team(), collective, load);
    Choice& choice = last_choices_[static_cast<std::size_t>(collective)];
    if (choice.by_messages == Algorithm::automatic || choice.load != load) choice = decide(collective, load);
    const bool uses_hall = choice.prefers_hall && round.is_blocking() && (hall_ || try_to_open_hall(round)) &&
                           load.bytes <= hall_->most_bytes();
    return uses_hall ? Algorithm::on_node : choice.by_messages;
  }

  Hall& hall() const { return *hall_; }
  int node_size() const { return machine_.node_size; }

 private:
  struct Choice {
    Load load;
    Algorithm by_messages = Algorithm::automatic;
    bool prefers_hall = false;
  };

  Choice decide(Collective collective, const Load& load) const;
  Algorithm choose_for_part(Team team, Collective collective, const Load& load) const;
  bool try_to_open_hall(const Round& round);

  Machine machine_;
  Algorithm forced_;
  bool shares_memory_ = false;
  int calls_until_hall_;
  std::array<Choice, collective_count> last_choices_;
  std::unique_ptr<Hall> hall_;
};

// For a round of two ranks or more.
WEFT_INLINE Algorithm choose(const Round& round, Collective collective, const Load& load) {
  Comm& comm = round.comm();
  if (!comm.planner) comm.planner = make_ref<Planner>(comm);
  return comm.planner->choose(round, collective, load);
}

// Follows a choice of Algorithm::node_aware.
inline int node_size(const Round& round) { return round.comm().planner->node_size(); }

}  // namespace weft
