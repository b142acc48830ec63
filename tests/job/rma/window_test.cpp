// A window's properties, its memory, and what it says to misuse.
#include <limits>

#include "tests/job/rma/windows.hpp"

namespace weft::test {
namespace {

using RmaMisuse = Windows;
using Window = Job;

void mark_failed(MPI_Win* win, int* /*code*/, ...) { MPI_Win_set_name(*win, "failed"); }

// A target that alone knows its bounds reports to the next call that waits for it.
TEST_P(RmaMisuse, AccessOutsideTheWindowChangesNothing) {
  const Bytes ones(bytes + 1, 1);
  Bytes back(bytes + 1);
  MPI_Datatype backwards = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, -8, MPI_BYTE, &backwards);
  MPI_Type_commit(&backwards);
  const auto expect_refused = [&](int code) {
    const int later = MPI_Win_flush(right, win);
    EXPECT_EQ(class_of(code != MPI_SUCCESS ? code : later), MPI_ERR_RMA_RANGE);
  };
  MPI_Win_lock_all(0, win);
  expect_success(MPI_Get(back.data(), 1, MPI_BYTE, right, at(right, bytes - 1), 1, MPI_BYTE, win));
  expect_refused(MPI_Put(ones.data(), 2, MPI_BYTE, right, at(right, bytes - 1), 2, MPI_BYTE, win));
  expect_refused(MPI_Put(ones.data(), bytes + 1, MPI_BYTE, right, at(right), bytes + 1, MPI_BYTE, win));
  expect_refused(MPI_Put(ones.data(), 2, MPI_BYTE, right, at(right, 7), 1, backwards, win));
  expect_refused(MPI_Get(back.data(), 1, MPI_BYTE, right, at(right, bytes), 1, MPI_BYTE, win));
  expect_refused(MPI_Fetch_and_op(ones.data(), back.data(), MPI_INT64_T, right, at(right, bytes - 4), MPI_SUM, win));
  expect_refused(MPI_Put(ones.data(), 1, MPI_BYTE, right, std::numeric_limits<MPI_Aint>::max(), 1, MPI_BYTE, win));
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = MPI_Rget(back.data(), 1, MPI_BYTE, right, at(right, bytes), 1, MPI_BYTE, win, &request);
  expect_refused(code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE));
  expect_success(MPI_Win_unlock_all(win));
  MPI_Type_free(&backwards);
  MPI_Barrier(team);
  MPI_Win_sync(win);
  EXPECT_EQ(std::count(base, base + bytes, 0), bytes);
}

// Repeated calls take a shorter way, which must end with its epoch.
TEST_P(RmaMisuse, RepeatedAccessesAreCheckedToo) {
  const std::int64_t one = 1;
  const auto put = [&](MPI_Aint offset) {
    return class_of(MPI_Put(&one, 1, MPI_INT64_T, me, at(me, offset), 1, MPI_INT64_T, win));
  };
  const auto add = [&](MPI_Aint offset) {
    return class_of(MPI_Accumulate(&one, 1, MPI_INT64_T, me, at(me, offset), 1, MPI_INT64_T, MPI_SUM, win));
  };
  for (const bool locks_all : {false, true}) {
    locks_all ? MPI_Win_lock_all(0, win) : MPI_Win_lock(MPI_LOCK_SHARED, me, 0, win);
    for (const MPI_Aint offset : {0, 9, bytes - 8}) EXPECT_EQ(add(offset), MPI_SUCCESS);
    for (const MPI_Aint offset : {bytes - 7, bytes}) EXPECT_EQ(put(offset) + add(offset), 2 * MPI_ERR_RMA_RANGE);
    locks_all ? MPI_Win_unlock_all(win) : MPI_Win_unlock(me, win);
    EXPECT_EQ(put(0) + add(0) + class_of(MPI_Win_flush(me, win)), 3 * MPI_ERR_RMA_SYNC);
  }
  for (const int offset : {0, 9, bytes - 8}) EXPECT_EQ(own<std::int64_t>(offset), 2);
}

TEST_P(RmaMisuse, EpochsAreTracked) {
  const int one = 1;
  const auto put = [&](int target) { return MPI_Put(&one, 1, MPI_INT, target, at(target), 1, MPI_INT, win); };
  const auto expect_misuse = [](int code, const char* text) { expect_error(code, MPI_ERR_RMA_SYNC, text); };
  expect_misuse(put(right), "no epoch");
  expect_misuse(MPI_Win_unlock(right, win), "not locked");
  expect_misuse(MPI_Win_unlock_all(win), "MPI_Win_lock_all");
  expect_misuse(MPI_Win_flush(right, win), "not locked");
  expect_misuse(MPI_Win_flush_local_all(win), "no rank is locked");
  expect_misuse(MPI_Win_complete(win), "MPI_Win_start");
  expect_misuse(MPI_Win_wait(win), "MPI_Win_post");

  MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
  expect_misuse(MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win), "already locked");
  expect_misuse(MPI_Win_lock_all(0, win), "MPI_Win_unlock must");
  expect_misuse(MPI_Win_fence(0, win), "MPI_Win_unlock must");
  expect_misuse(MPI_Win_free(&win), "MPI_Win_unlock must");
  if (ranks > 1) expect_misuse(put(me), "not locked");
  MPI_Win_unlock(right, win);
  expect_misuse(put(right), "no epoch");

  MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
  expect_misuse(put(right), "not in the group");
  MPI_Win_complete(win);
  MPI_Barrier(team);
  EXPECT_EQ(own<int>(), 0);

  MPI_Win_fence(0, win);
  expect_success(put(right));
  expect_misuse(MPI_Win_lock_all(0, win), "MPI_Win_fence must");
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  expect_misuse(put(right), "no epoch");
  EXPECT_EQ(own<int>(), 1);
}

TEST_P(RmaMisuse, ArgumentsAreChecked) {
  double values[2] = {};
  expect_error(MPI_Win_lock(0, me, 0, win), MPI_ERR_LOCKTYPE, "lock_type is 0");
  expect_error(MPI_Win_lock_all(1, win), MPI_ERR_ASSERT, "is 1");
  MPI_Win_lock_all(0, win);
  expect_error(MPI_Put(values, 1, MPI_INT, ranks, 0, 1, MPI_INT, win), MPI_ERR_RANK, "target_rank is");
  expect_error(MPI_Put(values, 2, MPI_INT, me, at(me), 1, MPI_INT, win), MPI_ERR_TRUNCATE, "room for 4");
  expect_error(MPI_Get(values, 1, MPI_INT, me, at(me), 2, MPI_INT, win), MPI_ERR_TRUNCATE, "room for 4");
  expect_error(MPI_Accumulate(values, 1, MPI_DOUBLE, me, at(me), 1, MPI_DOUBLE, MPI_BOR, win), MPI_ERR_OP, "MPI_BOR");
  expect_error(MPI_Accumulate(values, 1, MPI_DOUBLE, me, at(me), 2, MPI_INT, MPI_SUM, win), MPI_ERR_TYPE, "MPI_INT");
  expect_error(MPI_Compare_and_swap(values, values, values + 1, MPI_DOUBLE, me, at(me), win), MPI_ERR_TYPE, "integer");
  expect_error(MPI_Fetch_and_op(values, nullptr, MPI_INT, me, at(me), MPI_SUM, win), MPI_ERR_BUFFER, "result_addr");
  expect_success(MPI_Put(values, 1, MPI_INT, MPI_PROC_NULL, -1, 1, MPI_INT, win));
  MPI_Win_unlock_all(win);
}

INSTANTIATE_TEST_SUITE_P(Kinds, RmaMisuse, every_kind());

TEST_F(Window, EachRankHasItsOwnSizeAndUnit) {
  std::vector<int> words(static_cast<std::size_t>(rank) * 2 * (rank + 1));
  const auto unit_of = [](int owner) { return (owner + 1) * static_cast<int>(sizeof(int)); };
  MPI_Win win = MPI_WIN_NULL;
  MPI_Win_create(words.data(), std::ssize(words) * MPI_Aint{sizeof(int)}, unit_of(rank), MPI_INFO_NULL, comm, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_fence(0, win);
  EXPECT_EQ(class_of(MPI_Put(&size, 1, MPI_INT, next, 1, 1, MPI_INT, win)), next == 0 ? MPI_ERR_RMA_RANGE : 0);
  expect_error(MPI_Put(&size, 1, MPI_INT, next, -1, 1, MPI_INT, win), MPI_ERR_DISP, "target_disp is -1");
  // Times the unit, this would wrap around to zero.
  EXPECT_EQ(class_of(MPI_Put(&size, 1, MPI_INT, next, MPI_Aint{1} << 62, 1, MPI_INT, win)), MPI_ERR_RMA_RANGE);
  MPI_Win_fence(0, win);
  for (int index = 0; index < std::ssize(words); ++index) EXPECT_EQ(words[index], index == rank + 1 ? size : 0);

  const auto attribute = [&](int key) {
    void* value = nullptr;
    int is_set = 0;
    MPI_Win_get_attr(win, key, static_cast<void*>(&value), &is_set);
    return value;
  };
  EXPECT_EQ(attribute(MPI_WIN_BASE), words.data());
  EXPECT_EQ(*static_cast<MPI_Aint*>(attribute(MPI_WIN_SIZE)), 2 * rank * unit_of(rank));
  EXPECT_EQ(*static_cast<int*>(attribute(MPI_WIN_DISP_UNIT)), unit_of(rank));
  EXPECT_EQ(*static_cast<int*>(attribute(MPI_WIN_CREATE_FLAVOR)), MPI_WIN_FLAVOR_CREATE);
  EXPECT_EQ(*static_cast<int*>(attribute(MPI_WIN_MODEL)), MPI_WIN_UNIFIED);
  expect_error(MPI_Win_attach(win, static_cast<void*>(&win), 1), MPI_ERR_RMA_FLAVOR, "MPI_Win_create_dynamic");
  MPI_Win_free(&win);
}

TEST_F(Window, HasANameHintsAttributesAndAHandler) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "accumulate_ordering", "rar,waw");
  MPI_Info_set(info, "no_locks", "perhaps");
  MPI_Win win = MPI_WIN_NULL;
  MPI_Win_create_dynamic(info, comm, &win);
  MPI_Info_set(info, "accumulate_ordering", "rar,");
  MPI_Info_set(info, "accumulate_ops", "same_op");
  MPI_Win_set_info(win, info);
  MPI_Info_free(&info);
  MPI_Win_get_info(win, &info);
  EXPECT_EQ(value_in(info, "accumulate_ordering"), "rar,waw");
  EXPECT_EQ(value_in(info, "accumulate_ops"), "same_op");
  EXPECT_EQ(value_in(info, "no_locks"), "false");
  MPI_Info_free(&info);

  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Win_set_name(win, "halo");
  MPI_Win_get_name(MPI_Win_f2c(MPI_Win_c2f(win)), name, &length);
  EXPECT_STREQ(name, "halo");

  int calls = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto count_call = [](MPI_Win, int, void* value, void*) { return ++*static_cast<int*>(value), 0; };
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_call, &key, nullptr);
  MPI_Win_set_attr(win, key, &calls);
  EXPECT_EQ(class_of(MPI_Comm_set_attr(comm, key, nullptr)), MPI_ERR_KEYVAL);
  MPI_Win_free_keyval(&key);

  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Win_create_errhandler(mark_failed, &handler);
  EXPECT_EQ(class_of(MPI_Comm_set_errhandler(comm, handler)), MPI_ERR_ERRHANDLER);
  MPI_Win_set_errhandler(win, handler);
  MPI_Errhandler_free(&handler);
  EXPECT_EQ(class_of(MPI_Win_wait(win)), MPI_ERR_RMA_SYNC);
  MPI_Win_get_name(win, name, &length);
  EXPECT_STREQ(name, "failed");

  const MPI_Win stale = win;
  MPI_Win_free(&win);
  EXPECT_EQ(calls, 1);
  expect_error(MPI_Win_sync(stale), MPI_ERR_WIN, "has been freed");
}

TEST_F(Window, DetachedMemoryIsOutOfReach) {
  int words[4] = {};
  MPI_Win win = MPI_WIN_NULL;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_attach(win, &words[0], sizeof(int));
  MPI_Win_attach(win, &words[2], sizeof(int));
  expect_error(MPI_Win_attach(win, &words[1], 2 * sizeof(int)), MPI_ERR_RMA_ATTACH, "overlaps");
  expect_error(MPI_Win_detach(win, &words[1]), MPI_ERR_BASE, "attached");
  MPI_Aint address = 0;
  MPI_Get_address(words, &address);
  MPI_Sendrecv_replace(&address, 1, MPI_AINT, previous, 0, next, 0, comm, MPI_STATUS_IGNORE);
  MPI_Datatype every_other = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  const auto put = [&](int value) {
    const int values[2] = {value, value};
    MPI_Win_fence(0, win);
    const int code = MPI_Put(values, 2, MPI_INT, next, address, 1, every_other, win);
    return class_of(std::max(code, MPI_Win_fence(0, win)));
  };
  EXPECT_EQ(put(5), MPI_SUCCESS);
  MPI_Win_detach(win, &words[2]);
  EXPECT_EQ(put(6), MPI_ERR_RMA_RANGE);
  EXPECT_EQ(std::vector(words, words + 4), std::vector({5, 0, 5, 0}));
  MPI_Type_free(&every_other);
  MPI_Win_free(&win);
}

TEST_F(Window, SharedPartsFollowEachOther) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int me = rank_in(node);
  char* own = nullptr;
  MPI_Win win = MPI_WIN_NULL;
  MPI_Win_allocate_shared(me, 1, MPI_INFO_NULL, node, static_cast<void*>(&own), &win);
  std::fill_n(own, me, static_cast<char>(me));
  MPI_Win_fence(0, win);
  const char* part = nullptr;
  MPI_Aint bytes = 0;
  int unit = 0;
  MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, static_cast<void*>(&part));
  EXPECT_EQ(bytes, size_of(node) > 1 ? 1 : 0);
  for (int owner = 1; owner < size_of(node); part += owner++) EXPECT_EQ(std::count(part, part + owner, owner), owner);
  MPI_Win_free(&win);
  if (size_of(node) < size) {
    expect_error(MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, comm, static_cast<void*>(&own), &win), MPI_ERR_RMA_SHARED,
                 "another node");
  }
  MPI_Comm_free(&node);
}

TEST_F(Window, MemoryIsAlignedAndChecked) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_minimum_memory_alignment", "8192");
  void* memory = nullptr;
  for (const MPI_Aint bytes : {0, 100, 1 << 20}) {
    MPI_Alloc_mem(bytes, info, static_cast<void*>(&memory));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 8192, 0U);
    std::memset(memory, 1, bytes);
    expect_success(MPI_Free_mem(memory));
    expect_error(MPI_Free_mem(memory), MPI_ERR_BASE, "has been freed");
  }
  MPI_Info_free(&info);
}

// One rank's failure is every rank's, so that none is left waiting.
TEST_F(Window, TooMuchMemoryFailsOnAllRanks) {
  const MPI_Aint bytes = rank == size - 1 ? MPI_Aint{1} << 60 : 8;
  void* memory = nullptr;
  MPI_Win win = MPI_WIN_NULL;
  EXPECT_EQ(class_of(MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, static_cast<void*>(&memory), &win)),
            MPI_ERR_NO_MEM);
  EXPECT_EQ(win, MPI_WIN_NULL);
}

}  // namespace
}  // namespace weft::test
