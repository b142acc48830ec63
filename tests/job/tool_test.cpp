#include <array>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

class Tool : public Job {
 protected:
  Tool() {
    MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
    MPI_T_pvar_session_create(&session);
  }
  ~Tool() override { MPI_T_finalize(); }

  MPI_T_cvar_handle control(const char* name) {
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    EXPECT_EQ(MPI_T_cvar_get_index(name, &index), MPI_SUCCESS);
    MPI_T_cvar_handle_alloc(index, nullptr, &handle, &number);
    return handle;
  }

  MPI_T_pvar_handle meter(const char* name, int variable_class = MPI_T_PVAR_CLASS_LEVEL) {
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    EXPECT_EQ(MPI_T_pvar_get_index(name, variable_class, &index), MPI_SUCCESS);
    MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &number);
    return handle;
  }

  unsigned long long read(MPI_T_pvar_handle handle) const {
    unsigned long long value = 0;
    EXPECT_EQ(MPI_T_pvar_read(session, handle, &value), MPI_SUCCESS);
    return value;
  }

  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
  int index = 0;
  int number = 0;
  std::array<char, MPI_MAX_INFO_VAL> room{};
};

TEST_F(Tool, HandlesEndWithTheLastFinalize) {
  MPI_T_cvar_handle output = control("WEFT_OUTPUT");
  MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
  MPI_T_finalize();
  EXPECT_EQ(MPI_T_cvar_read(output, &number), MPI_SUCCESS);
  MPI_T_finalize();
  EXPECT_EQ(MPI_T_cvar_get_num(&number), MPI_T_ERR_NOT_INITIALIZED);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
  EXPECT_EQ(MPI_T_cvar_read(output, &number), MPI_T_ERR_INVALID_HANDLE);
  EXPECT_EQ(MPI_T_pvar_session_free(&session), MPI_T_ERR_INVALID_SESSION);
}

TEST_F(Tool, AFixedSettingIsAnEnumeration) {
  MPI_T_cvar_handle output = control("WEFT_OUTPUT");
  MPI_T_enum choices = MPI_T_ENUM_NULL;
  int length = 0;
  MPI_T_cvar_get_info(index, nullptr, &length, nullptr, nullptr, &choices, nullptr, nullptr, nullptr, nullptr);
  EXPECT_EQ(length, 12);
  MPI_T_enum_get_info(choices, &number, nullptr, nullptr);
  EXPECT_EQ(number, 2);
  MPI_T_enum_get_item(choices, 1, &number, room.data(), &length);
  EXPECT_STREQ(room.data(), "blocks");
  EXPECT_EQ(MPI_T_enum_get_item(choices, 2, &number, nullptr, nullptr), MPI_T_ERR_INVALID_INDEX);
  EXPECT_EQ(MPI_T_cvar_write(output, &number), MPI_T_ERR_CVAR_SET_NEVER);
  EXPECT_EQ(MPI_T_cvar_read(output, nullptr), MPI_T_ERR_INVALID);
  EXPECT_EQ(MPI_T_cvar_handle_free(&output), MPI_SUCCESS);
}

TEST_F(Tool, TheAlgorithmIsWrittenByName) {
  MPI_T_cvar_handle algorithm = control("WEFT_ALGORITHM");
  MPI_T_cvar_read(algorithm, room.data());
  const std::string before = room.data();
  EXPECT_EQ(MPI_T_cvar_write(algorithm, "ring"), MPI_SUCCESS);
  EXPECT_EQ(MPI_T_cvar_write(algorithm, "magic"), MPI_T_ERR_INVALID);
  MPI_T_cvar_read(algorithm, room.data());
  EXPECT_STREQ(room.data(), "ring");
  MPI_T_cvar_write(algorithm, before.c_str());
}

// Other ranks' messages for the next test may arrive in any call that waits, so this one never does.
TEST_F(Tool, LevelsFollowTheQueues) {
  MPI_T_pvar_handle posted = meter("posted_receives");
  const unsigned long long before = read(posted);
  MPI_Request request;
  MPI_Irecv(&number, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &request);
  EXPECT_EQ(read(posted), before + 1);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(read(posted), before);
  EXPECT_EQ(MPI_T_pvar_start(session, posted), MPI_T_ERR_PVAR_NO_STARTSTOP);
  EXPECT_EQ(MPI_T_pvar_reset(session, posted), MPI_T_ERR_PVAR_NO_WRITE);
}

TEST_F(Tool, AnUnreceivedMessageIsCounted) {
  // Short enough to be eager on every network.
  MPI_Send(room.data(), 100, MPI_CHAR, 0, 1, MPI_COMM_SELF);
  MPI_Probe(0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  EXPECT_GE(read(meter("unexpected_messages")), 1U);
  EXPECT_GE(read(meter("unexpected_bytes")), 100U);
  MPI_Recv(room.data(), 100, MPI_CHAR, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

TEST_F(Tool, ACounterIsSetAndBelongsToItsSession) {
  MPI_T_pvar_handle peers = meter("peers_contacted", MPI_T_PVAR_CLASS_COUNTER);
  unsigned long long value = 40;
  MPI_T_pvar_write(session, peers, &value);
  EXPECT_EQ(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
  MPI_T_pvar_stop(session, peers);
  value = 0;
  MPI_T_pvar_readreset(session, peers, &value);
  EXPECT_EQ(value, 40U);
  EXPECT_EQ(read(peers), 0U);
  MPI_T_pvar_session other;
  MPI_T_pvar_session_create(&other);
  EXPECT_EQ(MPI_T_pvar_read(other, peers, &value), MPI_T_ERR_INVALID_HANDLE);
  EXPECT_EQ(MPI_T_pvar_handle_free(session, &peers), MPI_SUCCESS);
  EXPECT_EQ(MPI_T_pvar_get_index("peers_contacted", MPI_T_PVAR_CLASS_TIMER, &index), MPI_T_ERR_INVALID_NAME);
}

TEST_F(Tool, CategoriesListTheirMembersAndThereAreNoEvents) {
  MPI_T_category_get_index("messages", &index);
  int all = 0;
  MPI_T_pvar_get_num(&all);
  MPI_T_category_get_info(index, nullptr, nullptr, nullptr, nullptr, nullptr, &number, nullptr);
  EXPECT_EQ(number, all);
  std::array indices{-1, -1, -1};
  MPI_T_category_get_pvars(index, 2, indices.data());
  EXPECT_EQ(indices, (std::array{0, 1, -1}));
  EXPECT_EQ(MPI_T_category_get_cvars(99, 2, indices.data()), MPI_T_ERR_INVALID_INDEX);
  MPI_T_event_get_num(&number);
  EXPECT_EQ(number, 0);
  MPI_T_event_registration registration;
  EXPECT_EQ(MPI_T_event_handle_alloc(0, nullptr, MPI_INFO_NULL, &registration), MPI_T_ERR_INVALID_INDEX);
}

}  // namespace
}  // namespace weft::test
