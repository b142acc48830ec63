#include <array>
#include <tuple>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

class Infos : public Job {
 protected:
  Infos() { MPI_Info_create(&info); }
  ~Infos() override { MPI_Info_free(&info); }

  MPI_Info info = MPI_INFO_NULL;
  std::array<char, MPI_MAX_INFO_VAL> room{};
  int flag = 0;
};

TEST_F(Infos, KeysKeepTheirOrderThroughChangesAndCopies) {
  for (const char* key : {"c", "a", "b"}) MPI_Info_set(info, key, "first");
  MPI_Info_set(info, "c", "second");
  MPI_Info_delete(info, "a");
  MPI_Info copy;
  MPI_Info_dup(info, &copy);
  MPI_Info_set(info, "b", "not copied");
  int keys = 0;
  MPI_Info_get_nkeys(copy, &keys);
  std::string listed;
  for (int n = 0; n < keys; ++n) {
    MPI_Info_get_nthkey(copy, n, room.data());
    listed += room.data() + ("=" + value_in(copy, room.data()) + ' ');
  }
  EXPECT_EQ(listed, "c=second b=first ");
  MPI_Info_free(&copy);
  EXPECT_EQ(copy, MPI_INFO_NULL);
}

TEST_F(Infos, AValueIsCutToItsBuffer) {
  MPI_Info_set(info, "key", "abcdef");
  int length = 0;
  MPI_Info_get_string(info, "key", &length, nullptr, &flag);
  EXPECT_EQ(length, 7);
  length = 3;
  MPI_Info_get_string(info, "key", &length, room.data(), &flag);
  EXPECT_STREQ(room.data(), "ab");
  MPI_Info_get(info, "key", 3, room.data(), &flag);
  EXPECT_STREQ(room.data(), "abc");
  MPI_Info_get_valuelen(info, "key", &length, &flag);
  EXPECT_EQ(length, 6);
  MPI_Info_get_string(info, "KEY", &length, room.data(), &flag);
  EXPECT_EQ(std::pair(flag, length), std::pair(0, 6));
}

TEST_F(Infos, BadArgumentsHaveTheirOwnClasses) {
  EXPECT_EQ(class_of(MPI_Info_set(info, std::string(MPI_MAX_INFO_KEY, 'k').c_str(), "v")), MPI_ERR_INFO_KEY);
  EXPECT_EQ(class_of(MPI_Info_set(info, "", "v")), MPI_ERR_INFO_KEY);
  EXPECT_EQ(class_of(MPI_Info_set(info, "k", std::string(MPI_MAX_INFO_VAL, 'v').c_str())), MPI_ERR_INFO_VALUE);
  EXPECT_EQ(class_of(MPI_Info_set(info, "k", nullptr)), MPI_ERR_INFO_VALUE);
  EXPECT_EQ(class_of(MPI_Info_delete(info, "k")), MPI_ERR_INFO_NOKEY);
  EXPECT_EQ(class_of(MPI_Info_get_nthkey(info, 0, room.data())), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Info_set(MPI_INFO_NULL, "k", "v")), MPI_ERR_INFO);
  EXPECT_EQ(class_of(MPI_Info_set(MPI_INFO_ENV, "k", "v")), MPI_ERR_INFO);
  MPI_Info environment = MPI_INFO_ENV;
  EXPECT_EQ(class_of(MPI_Info_free(&environment)), MPI_ERR_INFO);
}

TEST_F(Infos, HintsAreAnyLiveInfoObject) {
  void* memory = nullptr;
  EXPECT_EQ(MPI_Alloc_mem(8, info, static_cast<void*>(&memory)), MPI_SUCCESS);
  MPI_Free_mem(memory);
  MPI_Info stale = info;
  MPI_Info_free(&info);
  MPI_Info_create(&info);
  EXPECT_EQ(class_of(MPI_Alloc_mem(8, stale, static_cast<void*>(&memory))), MPI_ERR_INFO);
}

TEST_F(Infos, TheEnvironmentDescribesTheJob) {
  EXPECT_EQ(value_in(MPI_INFO_ENV, "maxprocs"), std::to_string(size));
  EXPECT_NE(value_in(MPI_INFO_ENV, "command").find("job_tests"), std::string::npos);
  std::array<std::string, 3> words{"solver", "-n", "5"};
  std::array arguments{words[0].data(), words[1].data(), words[2].data()};
  MPI_Info made;
  MPI_Info_create_env(3, arguments.data(), &made);
  EXPECT_EQ(value_in(made, "command") + '|' + value_in(made, "argv"), "solver|-n 5");
  MPI_Info_free(&made);
}

TEST_F(Infos, TheAbiGivesItsSizesAndTakesFortranFactsOnce) {
  MPI_Info told;
  MPI_Abi_get_info(&told);
  EXPECT_EQ(value_in(told, "mpi_count_size"), "8");
  MPI_Info_free(&told);

  MPI_Abi_get_fortran_info(&told);
  EXPECT_EQ(told, MPI_INFO_NULL);
  MPI_Info_set(info, "mpi_integer_size", "8");
  EXPECT_EQ(class_of(MPI_Abi_set_fortran_info(info)), MPI_ERR_ABI);
  MPI_Info_set(info, "mpi_integer_size", "4");
  EXPECT_EQ(MPI_Abi_set_fortran_info(info), MPI_SUCCESS);
  EXPECT_EQ(class_of(MPI_Abi_set_fortran_info(info)), MPI_ERR_ABI);
  MPI_Abi_get_fortran_info(&told);
  EXPECT_EQ(value_in(told, "mpi_integer_size"), "4");
  MPI_Info_free(&told);

  std::int32_t truth = -1;
  std::int32_t falsehood = 0;
  EXPECT_EQ(class_of(MPI_Abi_set_fortran_booleans(4, &truth, &falsehood)), MPI_ERR_ABI);
  MPI_Abi_get_fortran_booleans(4, &truth, &falsehood, &flag);
  EXPECT_EQ(flag, 0);
  truth = 1;
  EXPECT_EQ(class_of(MPI_Abi_set_fortran_booleans(3, &truth, &falsehood)), MPI_ERR_ARG);
  EXPECT_EQ(MPI_Abi_set_fortran_booleans(4, &truth, &falsehood), MPI_SUCCESS);
  truth = falsehood = 7;
  MPI_Abi_get_fortran_booleans(4, &truth, &falsehood, &flag);
  EXPECT_EQ(std::tuple(flag, truth, falsehood), std::tuple(1, 1, 0));
}

TEST_F(Infos, HandlesSurviveTheWayThroughAnInteger) {
  EXPECT_EQ(MPI_Comm_toint(MPI_COMM_WORLD), 0x101);
  EXPECT_EQ(MPI_Comm_f2c(MPI_Comm_c2f(comm)), comm);
  EXPECT_EQ(MPI_Info_fromint(MPI_Info_toint(info)), info);
  EXPECT_EQ(MPI_Type_fromint(MPI_Type_toint(MPI_COMPLEX32)), MPI_COMPLEX32);
  EXPECT_EQ(MPI_Op_fromint(MPI_Op_toint(MPI_BXOR)), MPI_BXOR);
  EXPECT_EQ(MPI_Group_fromint(MPI_Group_toint(MPI_GROUP_EMPTY)), MPI_GROUP_EMPTY);
  EXPECT_EQ(MPI_Session_fromint(MPI_Session_toint(MPI_SESSION_NULL)), MPI_SESSION_NULL);
  EXPECT_EQ(MPI_Errhandler_fromint(MPI_Errhandler_toint(MPI_ERRORS_RETURN)), MPI_ERRORS_RETURN);
  MPI_Request request;
  MPI_Ibarrier(comm, &request);
  request = MPI_Request_fromint(MPI_Request_toint(request));
  EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
  EXPECT_EQ(class_of(MPI_Barrier(MPI_Comm_fromint(-5))), MPI_ERR_COMM);
}

using UserErrors = Job;

TEST_F(UserErrors, AreAddedAndThenRemovedInTheOppositeOrder) {
  int error_class = 0;
  int code = 0;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  EXPECT_GT(error_class, MPI_ERR_LASTCODE);
  EXPECT_EQ(class_of(code), error_class);
  EXPECT_EQ(text_of(code), "");
  MPI_Add_error_string(code, "the mesh is torn");
  EXPECT_EQ(text_of(code), "the mesh is torn");
  int* last = nullptr;
  int flag = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, static_cast<void*>(&last), &flag);
  EXPECT_GE(*last, code);

  int key = 0;
  const auto refuse = [](MPI_Comm, int, void* its_code, void*) { return *static_cast<int*>(its_code); };
  int returned = code;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, refuse, &key, nullptr);
  MPI_Comm_set_attr(comm, key, &returned);
  EXPECT_EQ(MPI_Comm_delete_attr(comm, key), code);
  returned = MPI_SUCCESS;
  MPI_Comm_delete_attr(comm, key);
  MPI_Comm_free_keyval(&key);

  EXPECT_EQ(class_of(MPI_Add_error_string(MPI_ERR_TAG, "ours")), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Add_error_code(code, &flag)), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Remove_error_class(error_class)), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Remove_error_code(code)), MPI_ERR_ARG);
  EXPECT_EQ(MPI_Remove_error_string(code), MPI_SUCCESS);
  EXPECT_EQ(MPI_Remove_error_code(code), MPI_SUCCESS);
  EXPECT_EQ(MPI_Remove_error_class(error_class), MPI_SUCCESS);
  EXPECT_EQ(class_of(MPI_Error_class(code, &flag)), MPI_ERR_ARG);
}

}  // namespace
}  // namespace weft::test
