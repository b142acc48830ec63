#include "tools/mpiexec/options.hpp"

#include <gtest/gtest.h>

#include "platform/process.hpp"
#include "platform/text.hpp"
#include "tools/mpiexec/config_file.hpp"
#include "tools/mpiexec/plan.hpp"

namespace weft::launch {
namespace {

using Words = std::vector<std::string>;

constexpr int cores = 6;

Options parse(std::string_view line) { return parse_options(split(line, ' '), cores); }

std::string complaint(std::string_view line) {
  try {
    parse(line);
    return "";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

TEST(Options, EachPartHasItsOwn) {
  const Options options =
      parse("-gwdir all -n 2 -wdir w -env A 1 a -n 9 : -np 3 -genv B=2 -x C=3=4 -x NOT_SET -path p b");
  ASSERT_EQ(options.apps.size(), 2U);
  EXPECT_EQ(options.size(), 5);
  EXPECT_EQ(options.apps[0].arguments, (Words{"a", "-n", "9"}));
  EXPECT_EQ(options.apps[0].directory, "w");
  EXPECT_EQ(options.apps[0].variables, (Variables{{"A", "1"}}));
  EXPECT_EQ(options.apps[1].directory, "all");
  EXPECT_EQ(options.apps[1].search_path, "p");
  EXPECT_EQ(options.apps[1].variables, Variables{});
  EXPECT_EQ(options.variables, (Variables{{"B", "2"}, {"C", "3=4"}}));
}

TEST(Options, CountRanksInEveryDialect) {
  for (const auto& [line, ranks] : {std::pair{"a", cores},
                                    {"a : b", 2},
                                    {"--np=3 a", 3},
                                    {"-ppn 4 a", 4},
                                    {"-host localhost:2,LOCALHOST a", 3},
                                    {"-hosts 2 localhost 3 localhost a", 4},
                                    {"-n 9 -H localhost:2 a", 9},
                                    {"--oversubscribe --allow-run-as-root -n 2 -- -a", 2}}) {
    EXPECT_EQ(parse(line).size(), ranks) << line;
  }
}

TEST(Options, TakeTheirValues) {
  const Options options = parse("-l --timeout 0.25 --bind-to core --net=cs2,latency=5us --compute off --summary a");
  EXPECT_EQ(options.labels, Labels::rank);
  EXPECT_EQ(options.timeout, std::chrono::milliseconds(250));
  EXPECT_EQ(options.binding, Binding::core);
  EXPECT_EQ(options.net, "cs2,latency=5us");
  EXPECT_EQ(options.compute, "off");
  EXPECT_EQ(parse("-n 2 --help --nonsense").action, Action::help);
}

TEST(Options, ASlashStartsOneOnlyOnWindows) {
  EXPECT_EQ(parse("/n 2 a").size(), conventions.slash_starts_options ? 2 : cores);
  EXPECT_EQ(parse("/bin/a").apps[0].arguments, Words{"/bin/a"});
}

TEST(Options, MistakesAreNamed) {
  for (const auto& [line, words] : {std::pair{"", "no program"},
                                    {"a :", "no program"},
                                    {": a", "no program"},
                                    {"-n", "-n needs a value"},
                                    {"-n 0 a", "from 1 to"},
                                    {"-n 2x a", "not '2x'"},
                                    {"-n 99999999999 a", "from 1 to"},
                                    {"-n 16777216 a : b", "at most"},
                                    {"--timout 3 a", "did you mean '--timeout'?"},
                                    {"--zzzzzzzz a", "see mpiexec --help"},
                                    {"- a", "unknown option"},
                                    {"--timeout nan a", "seconds"},
                                    {"--summary=1 a", "takes no value"},
                                    {"--device ib a", "shm|tcp"},
                                    {"--bind-to socket a", "none|core|hwthread"},
                                    {"--net atm --device tcp a", "exclude"},
                                    {"--compute off a", "needs --net"},
                                    {"-env =1 a", "name"},
                                    {"-host a:b a", "'b' is not a number"},
                                    {"-hostfile no-such-file a", "'no-such-file'"},
                                    {"-configfile no-such-file", "'no-such-file'"}}) {
    EXPECT_NE(complaint(line).find(words), std::string::npos) << line << " gave: " << complaint(line);
  }
}

TEST(ConfigFile, HasOnePartOnEachLine) {
  EXPECT_EQ(config_words("\xEF\xBB\xBF# note\r\n-n 2 \\\r\n\tC:\\a \"b c\"d '' # note\r\n\r\nb x#y", "f"),
            (Words{"-n", "2", "C:\\a", "b cd", "", ":", "b", "x#y"}));
  EXPECT_THROW(config_words("a\n'b", "f"), std::invalid_argument);
}

TEST(Placement, UsesEveryCoreBeforeASecondThread) {
  const std::vector<Core> machine{{0, 1}, {2, 3}};
  std::vector<int> processors(5);
  for (int rank = 0; rank < 5; ++rank) processors[rank] = place_of(rank, machine, Binding::none).first_processor;
  EXPECT_EQ(processors, (std::vector{0, 2, 1, 3, 0}));
  EXPECT_EQ(place_of(3, machine, Binding::none), (Place{3, {}}));
  EXPECT_EQ(place_of(3, machine, Binding::core), (Place{3, {2, 3}}));
  EXPECT_EQ(place_of(3, machine, Binding::hwthread), (Place{3, {3}}));
}

}  // namespace
}  // namespace weft::launch
