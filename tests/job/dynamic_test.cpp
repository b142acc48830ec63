// Ports and published names within one job. tests/dynamic has what takes several.
#include <array>
#include <utility>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using PortName = std::array<char, MPI_MAX_PORT_NAME>;

class Ports : public Job {
 protected:
  void SetUp() override {
    int code = rank == 0 ? MPI_Open_port(MPI_INFO_NULL, port.data()) : MPI_SUCCESS;
    is_open = rank == 0 && code == MPI_SUCCESS;
    int is_refused = code != MPI_SUCCESS && text_of(code).find("cannot start or meet other jobs") != std::string::npos;
    ASSERT_TRUE(code == MPI_SUCCESS || is_refused);
    MPI_Bcast(&is_refused, 1, MPI_INT, 0, comm);
    if (is_refused != 0 || size == 1) GTEST_SKIP();
    MPI_Bcast(port.data(), MPI_MAX_PORT_NAME, MPI_CHAR, 0, comm);
    MPI_Comm_split(comm, rank % 2, rank, &side);
  }

  void TearDown() override {
    MPI_Barrier(comm);
    close_port();
    if (side != MPI_COMM_NULL) MPI_Comm_free(&side);
  }

  void close_port() {
    if (!std::exchange(is_open, false)) return;
    EXPECT_EQ(MPI_Close_port(port.data()), MPI_SUCCESS);
  }

  // The even ranks accept the odd ones, which have their last rank for a root.
  void expect_sides_to_meet() {
    MPI_Comm inter = MPI_COMM_NULL;
    const int root = is_server ? 0 : size_of(side) - 1;
    const char* name = rank_in(side) == root ? port.data() : nullptr;
    ASSERT_EQ((is_server ? MPI_Comm_accept : MPI_Comm_connect)(name, MPI_INFO_NULL, root, side, &inter), MPI_SUCCESS);
    std::vector<int> others(size - size_of(side));
    MPI_Allgather(&rank, 1, MPI_INT, others.data(), 1, MPI_INT, inter);
    for (int other = 0; other < std::ssize(others); ++other) EXPECT_EQ(others[other], 2 * other + int{is_server});
    EXPECT_EQ(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    EXPECT_EQ(inter, MPI_COMM_NULL);
  }

  static int connect(const char* name, MPI_Comm from, const char* timeout = "600") {
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "timeout", timeout);
    MPI_Comm inter = MPI_COMM_NULL;
    const int code = MPI_Comm_connect(name, info, 0, from, &inter);
    MPI_Info_free(&info);
    EXPECT_EQ(inter, MPI_COMM_NULL);
    return class_of(code);
  }

  PortName port{};
  bool is_open = false;
  const bool is_server = rank % 2 == 0;
  MPI_Comm side = MPI_COMM_NULL;
};

TEST_F(Ports, ServeOneGroupAfterAnother) {
  for (int turn = 0; turn < 3; ++turn) expect_sides_to_meet();
}

TEST_F(Ports, LetMessagesMoveWhileAcceptWaits) {
  Bytes data = rank == 0 ? pattern(1 << 20, 1) : Bytes(1 << 20);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Isend(data.data(), 1 << 20, MPI_BYTE, 1, 0, comm, &request);
  if (rank == 1) {
    MPI_Recv(data.data(), 1 << 20, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
    EXPECT_EQ(data, pattern(1 << 20, 1));
  }
  expect_sides_to_meet();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST_F(Ports, PassOverACallerThatGaveUp) {
  if (!is_server) {
    EXPECT_EQ(connect(port.data(), side, "0.05"), MPI_ERR_PORT);
  }
  MPI_Barrier(comm);
  expect_sides_to_meet();
}

TEST_F(Ports, TurnAwayAWrongSecretAndServeTheNextCaller) {
  PortName forged = port;
  forged[10] = forged[10] == '0' ? '1' : '0';
  if (!is_server) {
    EXPECT_EQ(connect(forged.data(), side), MPI_ERR_PORT);
  }
  expect_sides_to_meet();
}

TEST_F(Ports, AreAnErrorOnceClosed) {
  close_port();
  MPI_Barrier(comm);
  MPI_Comm inter = MPI_COMM_NULL;
  EXPECT_EQ(connect(port.data(), comm), MPI_ERR_PORT);
  EXPECT_EQ(class_of(MPI_Comm_accept(port.data(), MPI_INFO_NULL, 0, comm, &inter)), MPI_ERR_PORT);
  EXPECT_EQ(class_of(MPI_Close_port(port.data())), MPI_ERR_PORT);
}

TEST_F(Ports, GiveEveryRankTheErrorInTheRootsArguments) {
  for (const char* name : {"", "weft:", "weft:1,2,3", "made up"}) EXPECT_EQ(connect(name, comm), MPI_ERR_PORT) << name;
  EXPECT_EQ(connect(nullptr, comm), MPI_ERR_ARG);
  EXPECT_EQ(connect(port.data(), comm, "soon"), MPI_ERR_INFO_VALUE);
  MPI_Comm inter = MPI_COMM_NULL;
  EXPECT_EQ(class_of(MPI_Comm_accept(port.data(), MPI_INFO_NULL, size, comm, &inter)), MPI_ERR_ROOT);
  EXPECT_EQ(class_of(MPI_Comm_spawn("x", MPI_ARGV_NULL, -1, MPI_INFO_NULL, 0, comm, &inter, nullptr)), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Comm_spawn(nullptr, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, comm, &inter, nullptr)), MPI_ERR_ARG);
  EXPECT_EQ(class_of(MPI_Comm_spawn_multiple(1, nullptr, nullptr, nullptr, nullptr, 0, comm, &inter, nullptr)),
            MPI_ERR_ARG);
}

using Dynamic = Job;

TEST_F(Dynamic, AJobThatWasNotSpawnedHasNoParent) {
  MPI_Comm parent = MPI_COMM_WORLD;
  MPI_Comm_get_parent(&parent);
  EXPECT_EQ(parent, MPI_COMM_NULL);
}

TEST_F(Dynamic, TheUniverseSizeNeverForbidsASpawn) {
  int* universe = nullptr;
  int is_set = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, static_cast<void*>(&universe), &is_set);
  EXPECT_TRUE(is_set == 0 || *universe > size);
}

TEST_F(Dynamic, DisconnectRefusesAPredefinedCommunicator) {
  MPI_Comm self = MPI_COMM_SELF;
  EXPECT_EQ(class_of(MPI_Comm_disconnect(&self)), MPI_ERR_COMM);
}

TEST_F(Dynamic, JoinRefusesWhatIsNoSocket) {
  MPI_Comm inter = MPI_COMM_NULL;
  EXPECT_EQ(class_of(MPI_Comm_join(-1, &inter)), MPI_ERR_OTHER);
}

TEST_F(Dynamic, ANameIsKnownFromPublishToUnpublish) {
  const std::string own = "service " + std::to_string(rank);
  const std::string neighbours = "service " + std::to_string(next);
  PortName found{};
  EXPECT_EQ(MPI_Publish_name(own.c_str(), MPI_INFO_NULL, own.c_str()), MPI_SUCCESS);
  MPI_Barrier(comm);
  EXPECT_EQ(MPI_Lookup_name(neighbours.c_str(), MPI_INFO_NULL, found.data()), MPI_SUCCESS);
  EXPECT_EQ(found.data(), neighbours);
  MPI_Barrier(comm);
  EXPECT_EQ(class_of(MPI_Unpublish_name(own.c_str(), MPI_INFO_NULL, "another port")), MPI_ERR_SERVICE);
  EXPECT_EQ(MPI_Unpublish_name(own.c_str(), MPI_INFO_NULL, own.c_str()), MPI_SUCCESS);
  EXPECT_EQ(class_of(MPI_Lookup_name(own.c_str(), MPI_INFO_NULL, found.data())), MPI_ERR_NAME);
}

TEST_F(Dynamic, PublishRefusesNamesThatAreTooLong) {
  const std::string too_long(5000, 'x');
  EXPECT_EQ(class_of(MPI_Publish_name(too_long.c_str(), MPI_INFO_NULL, "port")), MPI_ERR_SERVICE);
  EXPECT_EQ(class_of(MPI_Publish_name("service", MPI_INFO_NULL, too_long.c_str())), MPI_ERR_PORT);
}

}  // namespace
}  // namespace weft::test
