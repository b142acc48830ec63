#include "mpi/p2p/match_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace weft {
namespace {

struct Entry : Matchable<Entry> {
  using Matchable::Matchable;
};

// Compares the queue with a plain search, while it grows deep and drains again.
void check_against_search(bool holds_receives) {
  std::mt19937 random(7);
  const auto draw = [&](bool with_wildcards) {
    Envelope envelope{random() % 2, static_cast<int>(random() % 4), static_cast<int>(random() % 40)};
    if (with_wildcards && random() % 8 == 0) envelope.source = MPI_ANY_SOURCE;
    if (with_wildcards && random() % 50 == 0) envelope.tag = MPI_ANY_TAG;
    return envelope;
  };
  MatchQueue<Entry> queue;
  std::list<Entry> model;
  int matches = 0;
  for (int step = 0; step < 40'000; ++step) {
    if (random() % 10 < (step / 2000 % 2 == 0 ? 6U : 1U)) {
      queue.push(model.emplace_back(draw(holds_receives)));
      continue;
    }
    const Envelope key = draw(!holds_receives);
    const auto expected = std::ranges::find_if(model, [&](const Entry& entry) {
      return holds_receives ? entry.envelope.accepts(key) : key.accepts(entry.envelope);
    });
    Entry* found = holds_receives ? queue.first_accepting(key) : queue.first_accepted_by(key);
    ASSERT_EQ(found, expected == model.end() ? nullptr : &*expected) << "step " << step;
    if (found == nullptr) continue;
    queue.remove(*found);
    model.erase(expected);
    ++matches;
  }
  EXPECT_GT(matches, 5000);
}

TEST(MatchQueue, FindsTheEarliestReceive) { check_against_search(true); }
TEST(MatchQueue, FindsTheEarliestMessage) { check_against_search(false); }

}  // namespace
}  // namespace weft
