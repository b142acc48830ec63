// A window of each kind, for the tests that must hold on all.
#pragma once

#include <algorithm>
#include <cstring>

#include "tests/job/job.hpp"

namespace weft::test {

enum class Kind { created, created_on_alloc_mem, allocated, shared, dynamic };

// Each rank has `bytes` of zeros in the window, whose errors are returned. Displacements count bytes.
class Windows : public Job, public testing::WithParamInterface<Kind> {
 protected:
  static constexpr int bytes = 3 << 20;

  Windows() {
    const Kind kind = GetParam();
    MPI_Comm_split_type(comm, kind == Kind::shared ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0, MPI_INFO_NULL, &team);
    if (team == MPI_COMM_NULL) MPI_Comm_dup(comm, &team);
    me = rank_in(team);
    ranks = size_of(team);
    right = (me + 1) % ranks;
    left = (me + ranks - 1) % ranks;
    if (kind == Kind::allocated) MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, team, static_cast<void*>(&base), &win);
    if (kind == Kind::shared) MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, team, static_cast<void*>(&base), &win);
    if (kind == Kind::created_on_alloc_mem) MPI_Alloc_mem(bytes, MPI_INFO_NULL, static_cast<void*>(&base));
    if (base == nullptr) {
      own_.resize(bytes + 64);
      base = own_.data();
    }
    std::memset(base, 0, bytes);
    MPI_Aint start = 0;
    if (kind == Kind::dynamic) {
      MPI_Win_create_dynamic(MPI_INFO_NULL, team, &win);
      MPI_Win_attach(win, base, bytes);
      MPI_Get_address(base, &start);
    }
    if (win == MPI_WIN_NULL) MPI_Win_create(base, bytes, 1, MPI_INFO_NULL, team, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    starts_.resize(ranks);
    MPI_Allgather(&start, 1, MPI_AINT, starts_.data(), 1, MPI_AINT, team);
  }

  ~Windows() override {
    EXPECT_EQ(MPI_Win_free(&win), MPI_SUCCESS);
    if (GetParam() == Kind::created_on_alloc_mem) MPI_Free_mem(base);
    MPI_Comm_free(&team);
  }

  MPI_Aint at(int target, MPI_Aint offset = 0) const { return starts_[target] + offset; }

  template <class T>
  T own(std::size_t offset = 0) const {
    T value;
    MPI_Win_sync(win);
    std::memcpy(&value, base + offset, sizeof value);
    return value;
  }

  MPI_Group group_of(std::vector<int> members) const {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group chosen = MPI_GROUP_NULL;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, static_cast<int>(members.size()), members.data(), &chosen);
    MPI_Group_free(&all);
    return chosen;
  }

  MPI_Comm team = MPI_COMM_NULL;
  MPI_Win win = MPI_WIN_NULL;
  std::uint8_t* base = nullptr;
  int me;
  int ranks;
  int right;
  int left;

 private:
  Bytes own_;
  std::vector<MPI_Aint> starts_;
};

inline auto every_kind() {
  return testing::Values(Kind::created, Kind::created_on_alloc_mem, Kind::allocated, Kind::shared, Kind::dynamic);
}

inline void expect_success(int code) { EXPECT_EQ(code, MPI_SUCCESS) << text_of(code); }

}  // namespace weft::test
