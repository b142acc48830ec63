// Heavy and random traffic: flow control, order, and the hand-over between the ways a message can go.
#include <algorithm>
#include <random>

#include "tests/job/job.hpp"

namespace weft::test {
namespace {

using Traffic = Job;

struct Planned {
  int from;
  int to;
  int tag;
  int bytes;
  bool is_synchronous;
};

// All ranks draw the same plan. Each posts its sends and receives in a random interleaving, and since both keep the
// plan's order, every message must land in its own receive.
TEST_F(Traffic, RandomMessagesLandInTheirOwnReceives) {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    std::mt19937 random(seed);
    std::vector<Planned> plan(400);
    for (Planned& message : plan) {
      const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
      message = {below(size), below(size), below(3), below(2 << below(18)), below(5) == 0};
    }
    std::vector<Bytes> out(plan.size());
    std::vector<Bytes> in(plan.size());
    std::vector<MPI_Request> requests;
    std::mt19937 own(seed * 1000 + rank);
    for (std::size_t sent = 0, received = 0; sent < plan.size() || received < plan.size();) {
      const bool sends = received == plan.size() || (sent < plan.size() && own() % 2 == 0);
      const std::size_t k = sends ? sent++ : received++;
      const Planned& message = plan[k];
      if (sends && message.from == rank) {
        out[k] = pattern(message.bytes, seed + k);
        (message.is_synchronous ? MPI_Issend : MPI_Isend)(out[k].data(), message.bytes, MPI_BYTE, message.to,
                                                          message.tag, comm, &requests.emplace_back());
      } else if (!sends && message.to == rank) {
        in[k].resize(message.bytes);
        MPI_Irecv(in[k].data(), message.bytes, MPI_BYTE, message.from, own() % 4 == 0 ? MPI_ANY_TAG : message.tag, comm,
                  &requests.emplace_back());
      }
      int flag = 0;
      if (own() % 16 == 0) MPI_Iprobe(MPI_ANY_SOURCE, 99, comm, &flag, MPI_STATUS_IGNORE);
    }
    ASSERT_EQ(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE), MPI_SUCCESS);
    for (std::size_t k = 0; k < plan.size(); ++k) {
      ASSERT_TRUE(plan[k].to != rank || in[k] == pattern(plan[k].bytes, seed + k))
          << "seed " << seed << ", message " << k;
    }
    MPI_Barrier(comm);
  }
}

TEST_F(Traffic, AFloodBeyondAllCreditCanBeReceivedLastFirst) {
  if (rank > 1) return;
  constexpr int messages = 10'000;
  constexpr int words = 1000;
  const int other = std::min(size - 1, 1 - rank);
  std::vector<int> out(messages + words);
  for (std::size_t k = 0; k < out.size(); ++k) out[k] = static_cast<int>(k);
  std::vector<MPI_Request> requests(messages);
  for (int k = 0; k < messages; ++k) MPI_Isend(&out[k], words, MPI_INT, other, k, comm, &requests[k]);
  std::vector<int> in(words);
  for (int k = messages - 1; k >= 0; --k) {
    MPI_Recv(in.data(), words, MPI_INT, other, k, comm, MPI_STATUS_IGNORE);
    ASSERT_TRUE(in.front() == k && in.back() == k + words - 1) << k;
  }
  EXPECT_EQ(MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

TEST_F(Traffic, CreditComesBackSoThatEagerSendsGoOn) {
  if (rank > 1) return;
  const int other = std::min(size - 1, 1 - rank);
  Bytes data(176);
  // Both send first, which works only for as long as the sends are eager. In all, they pass the window of a job of two.
  for (int burst = 0; burst < 420; ++burst) {
    for (int k = 0; k < 200; ++k) ASSERT_EQ(MPI_Send(data.data(), 176, MPI_BYTE, other, 0, comm), MPI_SUCCESS);
    for (int k = 0; k < 200; ++k) MPI_Recv(data.data(), 176, MPI_BYTE, other, 0, comm, MPI_STATUS_IGNORE);
  }
}

TEST_F(Traffic, ManyToOneKeepsEachSendersOrder) {
  constexpr int each = 700;
  if (rank != 0) {
    for (int k = 0; k < each; ++k) MPI_Send(&k, 1, MPI_INT, 0, 0, comm);
    return;
  }
  std::vector<int> seen(size);
  for (int left = each * (size - 1); left > 0; --left) {
    int value = -1;
    MPI_Status status;
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &status);
    ASSERT_EQ(value, seen[status.MPI_SOURCE]++);
  }
}

}  // namespace
}  // namespace weft::test
