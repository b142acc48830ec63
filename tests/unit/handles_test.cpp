#include "mpi/core/handles.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

namespace weft {
namespace {

struct Counted : Object {
  explicit Counted(int& counter) : alive(++counter) {}
  ~Counted() override { --alive; }
  int& alive;
};

TEST(Handles, AnObjectLivesUntilItsLastHandleAndReferenceAreGone) {
  int alive = 0;
  Registry<Counted, MPI_Comm> registry(MPI_COMM_NULL, 3);
  Ref<Counted> user = make_ref<Counted>(alive);
  MPI_Comm handle = registry.publish(*user);
  EXPECT_EQ(registry.publish(*user), handle);
  registry.retire(*user);
  EXPECT_EQ(registry.find(handle), user.get());
  registry.retire(*user);
  EXPECT_EQ(registry.find(handle), nullptr);
  EXPECT_TRUE(registry.was_freed(handle));
  EXPECT_EQ(alive, 1);
  user = nullptr;
  EXPECT_EQ(alive, 0);
}

TEST(Handles, KindsAndGenerationsDoNotMix) {
  int object = 0;
  HandleTable<int, MPI_Comm> comms(MPI_COMM_NULL, 3);
  HandleTable<int, MPI_Group> groups(MPI_GROUP_NULL, 2);
  for (int k = 0; k < 20; ++k) comms.add(&object);
  MPI_Group group = groups.add(&object);
  EXPECT_EQ(comms.find(reinterpret_cast<MPI_Comm>(group)), nullptr);
  EXPECT_FALSE(comms.was_freed(reinterpret_cast<MPI_Comm>(group)));
  groups.remove(group);
  MPI_Group successor = groups.add(&object);
  EXPECT_EQ(groups.find(group), nullptr);
  EXPECT_EQ(groups.from_int(groups.to_int(successor)), successor);
  EXPECT_EQ(groups.from_int(groups.to_int(MPI_GROUP_EMPTY)), MPI_GROUP_EMPTY);
}

}  // namespace
}  // namespace weft
