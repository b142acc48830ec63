// Sessions beside the world. lives.c has those before and after it.
#include <array>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using Call = std::pair<MPI_Session, int>;
std::vector<Call> calls;

void note_call(MPI_Session* owner, int* code, ...) { calls.emplace_back(*owner, class_of(*code)); }

class Sessions : public Job {
 protected:
  Sessions() { MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session); }
  ~Sessions() override { MPI_Session_finalize(&session); }

  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Info info = MPI_INFO_NULL;
};

TEST_F(Sessions, TheProcessSetsAreTheWorldAndSelf) {
  int count = 0;
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
  std::string listed;
  std::array<char, MPI_MAX_PSET_NAME_LEN> name{};
  for (int n = 0; n < count; ++n) {
    int length = name.size();
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, name.data());
    MPI_Session_get_pset_info(session, name.data(), &info);
    listed += name.data() + ('=' + value_in(info, "mpi_size") + ' ');
    MPI_Info_free(&info);
  }
  EXPECT_EQ(listed, "mpi://WORLD=" + std::to_string(size) + " mpi://SELF=1 ");
  EXPECT_EQ(class_of(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 2, &count, name.data())), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Group_from_session_pset(session, "mpi://moon", &group)), MPI_ERR_ARG);
  MPI_Group_from_session_pset(session, "mpi://world", &group);
  MPI_Group_rank(group, &count);
  EXPECT_EQ(count, rank);
  MPI_Group_free(&group);
}

TEST_F(Sessions, TheThreadLevelIsAHint) {
  MPI_Session other;
  MPI_Info_create(&info);
  MPI_Info_set(info, "thread_level", "many");
  EXPECT_EQ(class_of(MPI_Session_init(info, MPI_ERRORS_RETURN, &other)), MPI_ERR_INFO_VALUE);
  MPI_Info_set(info, "thread_level", "MPI_THREAD_FUNNELED");
  MPI_Session_init(info, MPI_ERRORS_RETURN, &other);
  MPI_Info_free(&info);
  MPI_Session_get_info(other, &info);
  EXPECT_EQ(value_in(info, "thread_level"), "MPI_THREAD_FUNNELED");
  MPI_Info_free(&info);
  MPI_Session stale = other;
  MPI_Session_finalize(&other);
  EXPECT_EQ(other, MPI_SESSION_NULL);
  EXPECT_EQ(class_of(MPI_Session_finalize(&stale)), MPI_ERR_SESSION);
}

TEST_F(Sessions, OneWhoseCommunicatorWasDisconnectedEndsAlone) {
  MPI_Session own = MPI_SESSION_NULL;
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Comm made = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &own);
  MPI_Group_from_session_pset(own, "mpi://WORLD", &all);
  MPI_Comm_create_from_group(all, "alone", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made);
  MPI_Group_free(&all);
  MPI_Comm_disconnect(&made);
  if (rank > 0) MPI_Recv(nullptr, 0, MPI_INT, rank - 1, 0, comm, MPI_STATUS_IGNORE);
  EXPECT_EQ(MPI_Session_finalize(&own), MPI_SUCCESS);
  if (next > 0) MPI_Send(nullptr, 0, MPI_INT, next, 0, comm);
}

TEST_F(Sessions, ErrorsGoToTheSessionsOwnHandler) {
  MPI_Errhandler handler;
  MPI_Session_create_errhandler(note_call, &handler);
  EXPECT_EQ(class_of(MPI_Comm_set_errhandler(comm, handler)), MPI_ERR_ERRHANDLER);
  MPI_Session_init(MPI_INFO_NULL, handler, nullptr);
  MPI_Session_set_errhandler(session, handler);
  MPI_Errhandler_free(&handler);
  MPI_Session_get_info(session, nullptr);
  MPI_Session_call_errhandler(session, MPI_ERR_IO);
  EXPECT_EQ(calls, (std::vector<Call>{{MPI_SESSION_NULL, MPI_ERR_ARG}, {session, MPI_ERR_ARG}, {session, MPI_ERR_IO}}));
  EXPECT_EQ(MPI_Session_get_errhandler(session, &handler), MPI_SUCCESS);
  MPI_Errhandler_free(&handler);
}

}  // namespace
}  // namespace weft::test
