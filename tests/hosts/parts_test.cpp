// The hosts' parts that need no process.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "platform/flat_map.hpp"
#include "sim/jitter.hpp"
#include "tools/mpiexec/output_splitter.hpp"

namespace weft {
namespace {

std::string mark(std::uint32_t job, int rank, bool has_ended = false) {
  return std::string(control::OutputMark{.job = job, .rank = rank, .has_ended = has_ended ? 1U : 0U}.bytes());
}

TEST(OutputSplitter, FindsMarksWhereverTheStreamIsCut) {
  const std::string lookalike = mark(8, 1) + "\x1c";
  const std::string stream = "early" + mark(7, 2) + lookalike + mark(7, 2, true) + mark(7, 1) + "late\x1c\xff";
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    std::map<int, std::string> seen;
    launch::OutputSplitter splitter(
        7, [&](int rank, std::string_view bytes) { seen[rank] += bytes; }, [&](int rank) { seen[rank] += "."; });
    for (std::size_t place = 0; place < stream.size(); place += piece) splitter.feed(stream.substr(place, piece));
    splitter.finish();
    EXPECT_EQ(seen, (std::map<int, std::string>{{0, "early"}, {1, "late\x1c\xff"}, {2, lookalike + "."}})) << piece;
  }
}

TEST(FlatMap, KeepsWhatAMapKeeps) {
  FlatMap<int> table;
  std::map<int, int> expected;
  std::minstd_rand random(1);
  for (int step = 0; step < 10'000; ++step) {
    const auto peer = static_cast<int>(random() % 500 << step % 15);
    ASSERT_EQ(table[peer] += step, expected[peer] += step);
  }
}

TEST(Jitter, CoversItsRangeEvenly) {
  sim::Jitter jitter(sim::Time(3), 0, 0);
  std::vector<int> counts(4);
  for (int draw = 0; draw < 4000; ++draw) ++counts.at(jitter.next().count());
  for (const int count : counts) EXPECT_NEAR(count, 1000, 100);
}

}  // namespace
}  // namespace weft
