#include <gtest/gtest.h>

#include "bootstrap/rank_table.hpp"
#include "tools/mpiexec/roll_call.hpp"

namespace weft::launch {
namespace {

using State = Testimony::State;
using Verdict = RollCall::Verdict;

Testimony testimony(bool is_new, std::int64_t packets_out = 0, State state = State::waiting) {
  Testimony said;
  said.is_new = is_new;
  said.packets_out = packets_out;
  said.state = state;
  return said;
}

class Roll : public testing::Test {
 protected:
  Verdict round(const Testimony& first, const Testimony& second) {
    roll_.hear(0, first);
    EXPECT_EQ(roll_.judge(2, now_), Verdict::none_yet);
    roll_.hear(1, second);
    return roll_.judge(2, now_);
  }

  RollCall roll_;
  RollCall::Clock::time_point now_;
};

TEST_F(Roll, ADeadlockTakesARoundInWhichNothingIsNew) {
  EXPECT_EQ(round(testimony(true), testimony(true)), Verdict::call_again);
  EXPECT_EQ(round(testimony(false), testimony(true)), Verdict::call_again);
  EXPECT_EQ(round(testimony(false, 3), testimony(false, -3)), Verdict::deadlock);
}

TEST_F(Roll, APacketOnItsWayIsNoDeadlock) {
  round(testimony(true, 3), testimony(true, -2));
  EXPECT_EQ(round(testimony(false, 3), testimony(false, -2)), Verdict::call_again);
}

TEST_F(Roll, ARankThatPollsIsSuspectedOnce) {
  const Testimony polling = testimony(false, 0, State::polling);
  round(polling, testimony(true));
  EXPECT_EQ(round(polling, testimony(false)), Verdict::call_again);
  now_ += RollCall::patience;
  EXPECT_EQ(round(polling, testimony(false)), Verdict::suspect);
  EXPECT_EQ(round(polling, testimony(false)), Verdict::call_again);
}

TEST_F(Roll, ARankThatEndsMayHaveSentSomething) {
  round(testimony(true), testimony(true));
  roll_.hear(0, testimony(false));
  roll_.forget(1);
  EXPECT_EQ(roll_.judge(1, now_), Verdict::call_again);
}

TEST(Testimony, SurvivesEncodingAndEveryCutIsRefused) {
  Testimony said = testimony(false, -5, State::polling);
  said.call = "MPI_Recv";
  said.awaited.push_back({Testimony::Message::Role::send, 8, 1, Testimony::any, 2, 3});
  said.communicators.push_back({8, "rows", 4, 2});
  const std::string bytes = encode(said);
  const Testimony heard = decode_testimony(bytes);
  EXPECT_EQ(heard.packets_out, -5);
  EXPECT_EQ(heard.awaited.at(0).tag, Testimony::any);
  EXPECT_EQ(encode(heard), bytes);
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_ANY_THROW(decode_testimony(bytes.substr(0, size)));
}

TEST(RankTable, ListsRanksInRuns) {
  EXPECT_EQ(list_of_ranks({0, 1, 2, 5}), "0-2, 5");
  EXPECT_EQ(list_of_ranks({0, 2, 4, 6, 8, 10}), "0, 2, 4, 6, ... (6 in all)");
}

TEST(RankTable, FoldsNumbersIntoFormulas) {
  RankTable table;
  for (int rank = 0; rank < 8; ++rank) table.add("", 8, rank, Phrase().add(7, " ", rank + 2, " ", (rank + 1) % 8));
  EXPECT_EQ(table.lines(), "\n  ranks r = 0-7  7 r+2 (r+1)%8");
}

}  // namespace
}  // namespace weft::launch
