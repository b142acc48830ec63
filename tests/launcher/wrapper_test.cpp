#include "tools/wrappers/wrapper.hpp"

#include <gtest/gtest.h>

namespace weft::wrapper {
namespace {

Toolchain gcc(const char* prefix = "/w") { return {{"cc"}, prefix, true, ""}; }

TEST(Wrapper, PutsTheLibraryAfterTheFiles) {
  EXPECT_EQ(compiler_command(gcc(), {"-O3", "x.c"}),
            (Words{"cc", "-I/w/include", "-O3", "x.c", "-L/w/lib", "-Wl,-rpath,/w/lib", "-lmpi_abi"}));
  EXPECT_EQ(compiler_command({{"g++"}, "C:/w", false, ""}, {"x.o"}),
            (Words{"g++", "-IC:/w/include", "x.o", "-LC:/w/lib", "-lmpi_abi"}));
  EXPECT_EQ(compiler_command({{"cl.exe"}, "C:/w", false, "mpi_abi.lib"}, {"x.c"}),
            (Words{"cl.exe", "-IC:/w/include", "x.c", "C:/w/lib/mpi_abi.lib"}));
}

TEST(Wrapper, LinksOnlyWhenTheCompilerWill) {
  for (const char* option : {"-c", "-E", "-S", "-MM", "/c"}) EXPECT_FALSE(links({"x.c", option})) << option;
  EXPECT_FALSE(links({"-v"}));
  EXPECT_TRUE(links({"-MD", "x.c"}));
}

TEST(Wrapper, AnswersQueries) {
  EXPECT_EQ(answer_query(gcc(), {"x.c"}), std::nullopt);
  EXPECT_EQ(answer_query(gcc(), {"-show"}), "cc -I/w/include -L/w/lib -Wl,-rpath,/w/lib -lmpi_abi");
  EXPECT_EQ(answer_query(gcc(), {"-c", "-show", "$x.c"}), R"(cc -I/w/include -c "\$x.c")");
  EXPECT_EQ(answer_query(gcc(), {"-compile_info"}), "cc -I/w/include");
  EXPECT_EQ(answer_query(gcc("/a b"), {"--showme:compile"}), R"(-I"/a b/include")");
  EXPECT_EQ(answer_query(gcc("/a,b"), {"-showme:link"}), "-L/a,b/lib -Xlinker -rpath -Xlinker /a,b/lib -lmpi_abi");
  EXPECT_THROW(answer_query(gcc(), {"-showme:nonsense"}), std::invalid_argument);
}

TEST(Wrapper, TellsTargetsApart) {
  EXPECT_TRUE(same_target("x86_64-w64-mingw32", "amd64-windows"));
  EXPECT_TRUE(same_target("x86_64-pc-linux-gnu", "x86_64-linux"));
  EXPECT_FALSE(same_target("i686-w64-mingw32", "amd64-windows"));
  EXPECT_FALSE(same_target("x86_64-w64-mingw32", "x86_64-linux"));
}

}  // namespace
}  // namespace weft::wrapper
