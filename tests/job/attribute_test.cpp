#include <array>
#include <climits>
#include <utility>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

// The state of a key whose values are texts.
struct Diary {
  std::string deleted;
  int copy_result = MPI_SUCCESS;
  int delete_result = MPI_SUCCESS;
};

template <class Handle>
int copy_tail(Handle /*owner*/, int /*key*/, void* state, void* value, void* copied, int* is_kept) {
  *static_cast<char**>(copied) = static_cast<char*>(value) + 1;
  *is_kept = 1;
  return static_cast<Diary*>(state)->copy_result;
}

template <class Handle>
int note_deletion(Handle /*owner*/, int /*key*/, void* value, void* state) {
  auto& diary = *static_cast<Diary*>(state);
  if (diary.delete_result == MPI_SUCCESS) diary.deleted += std::string(static_cast<char*>(value)) + ' ';
  return diary.delete_result;
}

void* word(const char* text) { return const_cast<char*>(text); }

class Attributes : public Job {
 protected:
  Attributes() { MPI_Comm_dup(comm, &own); }
  ~Attributes() override {
    if (own != MPI_COMM_NULL) MPI_Comm_free(&own);
    for (int& key : keys) MPI_Comm_free_keyval(&key);
  }

  int make_key(MPI_Comm_copy_attr_function* on_copy, Diary* state) {
    MPI_Comm_create_keyval(on_copy, note_deletion, &keys.emplace_back(), state);
    return keys.back();
  }

  static std::string value_on(MPI_Comm owner, int key) {
    char* value = nullptr;
    int flag = 0;
    EXPECT_EQ(MPI_Comm_get_attr(owner, key, static_cast<void*>(&value), &flag), MPI_SUCCESS);
    return flag != 0 ? value : "none";
  }

  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm copy = MPI_COMM_NULL;
  Diary diary;
  std::vector<int> keys;
};

TEST_F(Attributes, EachKeySaysHowItIsCopiedAndTheNewestIsDeletedFirst) {
  MPI_Comm_set_attr(own, make_key(MPI_COMM_DUP_FN, &diary), word("same"));
  MPI_Comm_set_attr(own, make_key(MPI_COMM_NULL_COPY_FN, &diary), word("lost"));
  MPI_Comm_set_attr(own, make_key(copy_tail, &diary), word("tail"));
  MPI_Comm_dup(own, &copy);
  EXPECT_EQ(value_on(copy, keys[1]), "none");
  MPI_Comm_free(&copy);
  EXPECT_EQ(std::exchange(diary.deleted, ""), "ail same ");
  MPI_Comm_set_attr(own, keys[0], word("new"));
  MPI_Comm_delete_attr(own, keys[1]);
  MPI_Comm_free(&own);
  EXPECT_EQ(diary.deleted, "same lost new tail ");
}

TEST_F(Attributes, AFailedCallbackFailsTheCallAndLosesNothing) {
  Diary failing{.deleted = "", .copy_result = MPI_ERR_QUOTA, .delete_result = MPI_ERR_IO};
  MPI_Comm_set_attr(own, make_key(copy_tail, &diary), word("good"));
  MPI_Comm_set_attr(own, make_key(copy_tail, &failing), word("bad"));
  EXPECT_EQ(class_of(MPI_Comm_dup(own, &copy)), MPI_ERR_QUOTA);
  EXPECT_EQ(diary.deleted, "ood ");
  EXPECT_EQ(class_of(MPI_Comm_set_attr(own, keys[1], word("other"))), MPI_ERR_IO);
  EXPECT_EQ(class_of(MPI_Comm_free(&own)), MPI_ERR_IO);
  EXPECT_EQ(value_on(own, keys[0]) + value_on(own, keys[1]), "goodbad");
  failing.delete_result = MPI_SUCCESS;
  EXPECT_EQ(MPI_Comm_free(&own), MPI_SUCCESS);
}

TEST_F(Attributes, AFreedKeyLastsAsLongAsItsAttributes) {
  int key = 0;
  MPI_Keyval_create(MPI_DUP_FN, note_deletion, &key, &diary);
  const int number = key;
  MPI_Attr_put(own, key, word("kept"));
  MPI_Keyval_free(&key);
  EXPECT_EQ(key, MPI_KEYVAL_INVALID);
  EXPECT_EQ(value_on(own, number), "kept");
  MPI_Attr_delete(own, number);
  EXPECT_EQ(diary.deleted, "kept ");
  EXPECT_EQ(class_of(MPI_Attr_put(own, number, nullptr)), MPI_ERR_KEYVAL);
}

TEST_F(Attributes, ADeleteFunctionMayDeleteOthersAndItself) {
  const auto delete_both = [](MPI_Comm owner, int key, void* /*value*/, void* other) {
    MPI_Comm_delete_attr(owner, key);
    return MPI_Comm_delete_attr(owner, *static_cast<int*>(other));
  };
  int older = make_key(MPI_COMM_NULL_COPY_FN, &diary);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_both, &keys.emplace_back(), &older);
  for (const int key : keys) MPI_Comm_set_attr(own, key, word("once"));
  EXPECT_EQ(MPI_Comm_free(&own), MPI_SUCCESS);
  EXPECT_EQ(diary.deleted, "once ");
}

TEST_F(Attributes, DatatypesHaveKeysOfTheirOwn) {
  int key = 0;
  MPI_Type_create_keyval(copy_tail, note_deletion, &key, &diary);
  EXPECT_EQ(class_of(MPI_Comm_set_attr(own, key, nullptr)), MPI_ERR_KEYVAL);
  EXPECT_EQ(class_of(MPI_Type_set_attr(MPI_INT, make_key(copy_tail, &diary), nullptr)), MPI_ERR_KEYVAL);
  MPI_Type_set_attr(MPI_INT, key, word("int"));
  MPI_Datatype type;
  MPI_Type_dup(MPI_INT, &type);
  char* value = nullptr;
  int flag = 0;
  MPI_Type_get_attr(type, key, static_cast<void*>(&value), &flag);
  EXPECT_STREQ(value, "nt");
  MPI_Type_free(&type);
  MPI_Type_delete_attr(MPI_INT, key);
  EXPECT_EQ(diary.deleted, "nt int ");
  MPI_Type_free_keyval(&key);
}

TEST_F(Attributes, ThePredefinedOnesAreOnlyRead) {
  for (const auto& [key, expected] : {std::pair(MPI_TAG_UB, INT_MAX), std::pair(MPI_IO, MPI_ANY_SOURCE),
                                      std::pair(MPI_HOST, MPI_PROC_NULL), std::pair(MPI_APPNUM, 0)}) {
    int* value = nullptr;
    int flag = 0;
    MPI_Attr_get(comm, key, static_cast<void*>(&value), &flag);
    ASSERT_EQ(flag, 1);
    EXPECT_EQ(*value, expected);
    EXPECT_EQ(class_of(MPI_Comm_set_attr(comm, key, value)), MPI_ERR_KEYVAL);
  }
}

TEST_F(Attributes, NamesAreTrimmedAndNotInherited) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Comm_set_name(own, " rows  ");
  MPI_Comm_get_name(own, name.data(), &length);
  EXPECT_STREQ(name.data(), " rows");
  MPI_Comm_set_name(own, std::string(500, 'x').c_str());
  MPI_Comm_get_name(own, name.data(), &length);
  EXPECT_EQ(length, MPI_MAX_OBJECT_NAME - 1);
  MPI_Comm_get_name(comm, name.data(), &length);
  EXPECT_EQ(length, 0);
  MPI_Comm_get_name(MPI_COMM_NULL, name.data(), &length);
  EXPECT_STREQ(name.data(), "MPI_COMM_NULL");
  MPI_Type_get_name(MPI_2INT, name.data(), &length);
  EXPECT_STREQ(name.data(), "MPI_2INT");
}

}  // namespace
}  // namespace weft::test
