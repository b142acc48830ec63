#include <cstdio>
#include <string_view>

#include "tests/job/job.hpp"

namespace {

// The other ranks would wait for ever for one that has left a test early.
class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override { test_ = &test; }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "%s.%s failed at %s:%d\n%.2000s\n", test_->test_suite_name(), test_->name(),
                 result.file_name() != nullptr ? result.file_name() : "?", result.line_number(), result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  const testing::TestInfo* test_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  const bool with_threads = argc > 1 && std::string_view(argv[1]) == "--threads";
  int provided = 0;
  MPI_Init_thread(&argc, &argv, with_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (weft::test::rank_in(MPI_COMM_WORLD) != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new AbortOnFailure);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
