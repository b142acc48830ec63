#include "tools/mpiexec/line_merger.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "platform/text.hpp"

namespace weft::launch {
namespace {

struct LineMergerTest : testing::Test {
  LineMerger merger;
  int a = merger.add_source("");
  int b = merger.add_source("");
  int labelled = merger.add_source("[2] ");
};

TEST_F(LineMergerTest, AnOpenLineShowsAtOnceAndOthersWaitForItsEnd) {
  merger.feed(a, "name? ");
  merger.feed(b, "one\ntwo\n");
  EXPECT_EQ(merger.take(), "name? ");
  EXPECT_EQ(merger.waiting_bytes(), 8U);
  merger.feed(a, "ok\nnext");
  EXPECT_EQ(merger.take(), "ok\none\ntwo\nnext");
  EXPECT_EQ(merger.waiting_bytes(), 0U);
}

TEST_F(LineMergerTest, ALastLineGetsANewlineOnlyIfAnotherFollows) {
  merger.feed(a, "last");
  merger.close(a);
  EXPECT_EQ(merger.take(), "last");
  merger.feed(b, "more");
  EXPECT_EQ(merger.take(), "\nmore");
}

TEST_F(LineMergerTest, SourcesThatEndedWhileWaitingHoldNobodyUp) {
  merger.feed(a, "a");
  merger.feed(b, "b");
  merger.feed(labelled, "c");
  merger.close(b);
  merger.close(a);
  EXPECT_EQ(merger.take(), "a\nb\n[2] c");
}

TEST_F(LineMergerTest, ALabelStartsEachLineOnceAndTheRestOfABrokenOne) {
  merger.feed(labelled, "x");
  merger.feed(labelled, "y\n\nz");
  merger.feed(a, "other\n");
  merger.break_line();
  merger.feed(labelled, "rest\n");
  EXPECT_EQ(merger.take(), "[2] xy\n[2] \n[2] z\nother\n[2] rest\n");
}

TEST(LineMerger, KeepsEverySourcesLinesWholeAndInOrder) {
  std::mt19937 random(1);
  LineMerger merger;
  std::array<std::string, 5> written;
  for (std::size_t source = 0; source < written.size(); ++source) merger.add_source(text(source));
  for (int step = 0; step < 20000; ++step) {
    const std::size_t source = random() % written.size();
    std::string piece(random() % 20, ' ');
    for (char& letter : piece) letter = random() % 16 == 0 ? '\n' : static_cast<char>('a' + random() % 26);
    merger.feed(static_cast<int>(source), piece);
    written[source] += piece;
  }
  for (std::size_t source = 0; source < written.size(); ++source) {
    merger.feed(static_cast<int>(source), "\n");
    written[source] += '\n';
  }
  std::array<std::string, 5> shown;
  for (const std::string& line : split(merger.take(), '\n')) shown.at(line[0] - '0') += line.substr(1) + '\n';
  EXPECT_EQ(shown, written);
}

}  // namespace
}  // namespace weft::launch
